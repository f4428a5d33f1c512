package io.weft.format;

import java.io.IOException;
import java.io.OutputStream;

/** A way to write rows of one type. */
public interface FileTarget {
    /**
     * Tells, on any thread and before any output has the record, whether a writer would take the row.
     *
     * @throws BadValueException if not
     */
    void check(Object[] row);

    /** The caller owns the stream, and sees to it that the file appears whole or not at all. */
    RowWriter open(OutputStream stream) throws IOException;
}
