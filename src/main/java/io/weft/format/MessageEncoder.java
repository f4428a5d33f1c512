package io.weft.format;

import java.util.Optional;

/** Encodes rows of one type as the values of a topic, on any number of threads at once. */
public interface MessageEncoder {
    /** @throws BadValueException if a value does not fit the output's schema exactly */
    byte[] encode(Object[] row);

    /** Where this equals a source's {@link MessageSource#encodingOf}, the field may come as {@link Verbatim}. */
    default Optional<String> encodingOf(int field) {
        return Optional.empty();
    }

    /** Called once by a run before its first record, and never by a command that only looks: registers the schema. */
    default void prepare() {}
}
