package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * How far a store has come.
 *
 * @param positions for each partition, the offset to read next
 * @param followedAt when it last followed its topic
 * @param truncates the last of each partition
 */
public record Checkpoint(Map<Integer, Long> positions, Instant followedAt, Map<Integer, Stamp> truncates) {
    public static final Checkpoint NONE = new Checkpoint(Map.of(), Instant.EPOCH, Map.of());

    static Checkpoint read(ByteSource source) {
        Map<Integer, Long> positions = new HashMap<>();
        for (int left = source.getCount(); left > 0; left--) {
            positions.put(source.getCount(), source.getUnsigned());
        }
        Instant followedAt = Instant.ofEpochMilli(source.getSigned());
        Map<Integer, Stamp> truncates = new HashMap<>();
        for (int left = source.getCount(); left > 0; left--) {
            Stamp truncate = Stamp.read(source);
            truncates.put(truncate.partition(), truncate);
        }
        return new Checkpoint(positions, followedAt, truncates);
    }

    void write(ByteSink sink) {
        sink.putUnsigned(positions.size());
        positions.forEach((partition, offset) -> sink.putUnsigned(partition).putUnsigned(offset));
        sink.putSigned(followedAt.toEpochMilli()).putUnsigned(truncates.size());
        truncates.values().forEach(truncate -> truncate.write(sink));
    }
}
