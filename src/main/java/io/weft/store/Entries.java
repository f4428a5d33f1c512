package io.weft.store;

import static java.util.Objects.requireNonNullElse;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.reference.KeyEncoding;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a store, version {@value #VERSION}. Each key is a letter, one byte of the hash of what follows it, and
 * keys as {@link KeyEncoding} has them. The hash byte lets a bulk load sort 256 small buckets in place of one big one.
 *
 * <pre>
 * K id          flags, [owner], row         a row whose id spells its grouping key: one write, one point read
 * K id          flags, [owner], group       any other row with an id points to its G entry
 * G group id    row                         a group is a range, so changing one row never rewrites the others
 * T owner id    (empty)                     finds the rows for a tombstone, where the Kafka key is not the id
 * M             the {@link Checkpoint}      written atomically with the rows that it covers
 * </pre>
 *
 * <p>A row's owner is the Kafka key that it was last written under. A row with neither id nor Kafka key has only a G
 * entry, with its place in the source for an id.
 */
final class Entries {
    static final int VERSION = 1;

    static final int IDS = 'K';
    static final int GROUPS = 'G';
    static final int OWNERS = 'T';
    static final int HEAD = 2;

    /** Flags of a K entry. With neither owner flag, the owner is the id. */
    static final int POINTER = 1;

    static final int NO_OWNER = 2;
    static final int OTHER_OWNER = 4;

    private Entries() {}

    static byte[] checkpointKey() {
        return new byte[] {'M'};
    }

    /** Starts {@code key} anew, in that space and with that first part. */
    static ByteSink start(ByteSink key, int space, byte[] first, int length) {
        return key.clear().put(space).put(KeyEncoding.hash(first, 0, length)).put(first, 0, length);
    }

    static byte[] key(int space, byte[] first) {
        return start(new ByteSink(HEAD + first.length), space, first, first.length)
                .toArray();
    }

    static byte[] key(int space, byte[] first, byte[] second) {
        return start(new ByteSink(HEAD + first.length + second.length), space, first, first.length)
                .put(second)
                .toArray();
    }

    /**
     * A K entry's value.
     *
     * @param body the row or, of a pointer, the group
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record IdEntry(int flags, byte @Nullable [] otherOwner, byte[] body) {
        static IdEntry read(byte[] value) {
            ByteSource source = new ByteSource(value);
            int flags = source.get();
            byte[] owner = (flags & OTHER_OWNER) == 0 ? null : source.getSized();
            return new IdEntry(flags, owner, source.get(value.length - source.position()));
        }

        /** The body in place, with no copy, for lookups. Other bytes may follow the value. */
        static ByteSource bodyOf(byte[] value) {
            ByteSource source = new ByteSource(value);
            if ((source.get() & OTHER_OWNER) != 0) {
                source.skipSized();
            }
            return source;
        }

        boolean isPointer() {
            return (flags & POINTER) != 0;
        }

        byte @Nullable [] owner(byte[] id) {
            return (flags & NO_OWNER) != 0 ? null : requireNonNullElse(otherOwner, id);
        }
    }
}
