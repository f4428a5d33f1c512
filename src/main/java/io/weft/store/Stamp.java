package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;

/**
 * When a change event happened, for telling which rows a truncate removes. Within a partition the offset decides. Across
 * partitions only the records' timestamps can, and a row of the truncate's own millisecond stays, as it must after
 * TRUNCATE and INSERT in one transaction.
 */
public record Stamp(int partition, long offset, long millis) {
    static Stamp read(ByteSource source) {
        return new Stamp(source.getCount(), source.getUnsigned(), source.getSigned());
    }

    void write(ByteSink sink) {
        sink.putUnsigned(partition).putUnsigned(offset).putSigned(millis);
    }

    boolean isBefore(Stamp other) {
        return partition == other.partition ? offset < other.offset : millis < other.millis;
    }
}
