package io.weft.format;

import java.io.Closeable;
import java.io.IOException;

/** Writes rows that have passed {@link FileTarget#check}, in constant memory. Closing completes the content. */
public interface RowWriter extends Closeable {
    void write(Object[] row) throws IOException;
}
