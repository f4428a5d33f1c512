package io.weft.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as it came, before any decoding. */
@SuppressWarnings("ArrayRecordComponent") // The bytes are handed on, never compared.
public record InputRecord(
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers,
        String topic,
        int partition,
        long offset,
        long timestamp) {
    public record Header(String name, byte @Nullable [] value) {}

    public int size() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length) + headerSize();
    }

    /** At least what the headers take in a message. */
    int headerSize() {
        int size = 0;
        for (Header header : headers) {
            size += 2 * Long.BYTES + 3 * header.name().length() + (header.value() == null ? 0 : header.value().length);
        }
        return size;
    }
}
