package io.weft.format;

import io.weft.record.Type;
import io.weft.support.ConfigException;

/**
 * One format of Kafka keys, which {@code keyFormat} names. Its methods are called before any record is read, and throw
 * {@link ConfigException} for what the settings get wrong.
 */
public interface KeyFormat {
    KeyDecoder keyDecoder(MessageSettings settings);

    KeyEncoder keyEncoder(MessageSettings settings, Type type);
}
