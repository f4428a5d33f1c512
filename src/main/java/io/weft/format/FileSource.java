package io.weft.format;

import io.weft.record.RecordType;
import java.io.IOException;

/** A file whose fields are known. */
public interface FileSource {
    RecordType type();

    RowReader open(Projection projection) throws IOException;
}
