package io.weft.format.avro;

import org.jspecify.annotations.Nullable;

/** Reads one value of the schema that it was compiled for, on any number of threads at once. */
public interface ValueReader {
    /** @throws BadValueException if the bytes are no such value */
    @Nullable
    Object read(AvroInput input);
}
