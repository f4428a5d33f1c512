package io.weft.format.avro;

import org.jspecify.annotations.Nullable;

/** Writes one value in the schema that it was compiled for, on any number of threads at once. */
interface ValueWriter {
    /** @throws BadValueException if the value does not fit the schema exactly */
    void write(@Nullable Object value, AvroOutput output);
}
