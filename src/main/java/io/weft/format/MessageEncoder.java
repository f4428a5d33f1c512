package io.weft.format;

import io.weft.record.BadValueException;
import java.util.Optional;

/** Encodes rows of one type as the values of a topic, on any number of threads at once. */
public interface MessageEncoder {
    /** @throws BadValueException if a value does not fit the output's schema exactly */
    byte[] encode(Object[] row);

    /**
     * Names how the field is encoded. If a source's {@link MessageSource#encodingOf} gives the same name, the field may
     * be passed as {@link Verbatim} bytes.
     */
    default Optional<String> encodingOf(int field) {
        return Optional.empty();
    }

    /**
     * Registers the schema. A run calls this once before its first record. Commands that must change nothing, such as
     * {@code check}, do not.
     */
    default void prepare() {}
}
