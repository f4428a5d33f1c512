package io.weft.merge;

import org.jspecify.annotations.Nullable;

/**
 * Something to send.
 *
 * @param destination an output's index, or the one after the last for a reject
 * @param value null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes are handed on, never compared.
public record Message(int destination, byte @Nullable [] key, byte @Nullable [] value) {
    public int size() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    }
}
