package io.weft.format;

import io.weft.record.Type;
import org.jspecify.annotations.Nullable;

/** Reads Kafka keys, for {@code _record.key}. */
public interface KeyDecoder {
    Type type();

    /** @throws BadValueException if the key is not in its format */
    @Nullable
    Object decode(byte[] key);
}
