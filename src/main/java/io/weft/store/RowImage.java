package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.reference.KeyEncoding;
import java.util.Arrays;

/** One row, encoded. A loader thread has a single one and fills it again for each row. */
final class RowImage {
    /** Empty if the row has no id and no Kafka key. */
    final ByteSink id = new ByteSink();

    /** Empty if the row has no Kafka key. */
    final ByteSink owner = new ByteSink();

    final ByteSink group = new ByteSink();
    final ByteSink row = new ByteSink();

    int partition;
    long offset;

    /** The flags of its K entry. */
    int flags() {
        int ownerFlag = owner.size() == 0 ? Entries.NO_OWNER : same(owner, id) ? 0 : Entries.OTHER_OWNER;
        return ownerFlag | (same(group, id) ? 0 : Entries.POINTER);
    }

    void writeIdEntry(int flags, ByteSink value) {
        value.put(flags);
        if ((flags & Entries.OTHER_OWNER) != 0) {
            value.putUnsigned(owner.size()).put(owner.buffer(), 0, owner.size());
        }
        ByteSink body = (flags & Entries.POINTER) == 0 ? row : group;
        value.put(body.buffer(), 0, body.size());
    }

    /** The G key of a row that has no id. */
    ByteSink placeKey(ByteSink key) {
        KeyEncoding.writePlace(partition, offset, Entries.start(key, Entries.GROUPS, group.buffer(), group.size()));
        return key;
    }

    private static boolean same(ByteSink left, ByteSink right) {
        return Arrays.equals(left.buffer(), 0, left.size(), right.buffer(), 0, right.size());
    }
}
