package io.weft.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something to send.
 *
 * @param destination an output's index, or the one after the last for a reject
 * @param value null for a tombstone
 * @param headers all of its Kafka headers if its output has {@code headers}, or else null
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes are handed on, never compared.
public record Message(
        int destination,
        byte @Nullable [] key,
        byte @Nullable [] value,
        @Nullable List<InputRecord.Header> headers) {
    public Message(int destination, byte @Nullable [] key, byte @Nullable [] value) {
        this(destination, key, value, null);
    }

    public int size() {
        return (key == null ? 0 : key.length)
                + (value == null ? 0 : value.length)
                + (headers == null ? 0 : InputRecord.Header.sizeOf(headers));
    }
}
