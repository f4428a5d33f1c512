package io.weft.format;

/** Writes the values of one type as Kafka keys. */
public interface KeyEncoder {
    /** @throws BadValueException if the value does not fit the key's schema exactly */
    byte[] encode(Object key);

    /** As {@link MessageEncoder#prepare}. */
    default void prepare() {}
}
