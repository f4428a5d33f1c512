package io.weft.format;

import io.weft.record.RecordType;
import java.io.IOException;

/**
 * One format of files. Both methods are called before any record is read, and throw {@link MistakeException} for what
 * the topology or the file's head gets wrong.
 */
public interface FileFormat {
    FileSource source(FileSettings settings) throws IOException;

    /** Touches no file but the schema. */
    FileTarget target(FileSettings settings, RecordType type) throws IOException;
}
