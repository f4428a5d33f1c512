package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.reference.Arrivals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatchWithIndex;
import org.rocksdb.WriteOptions;

/** One batch of live changes. Each sees the ones before it; lookups see none until {@link #commit}. */
public final class StoreUpdate implements AutoCloseable {
    private static final byte[] EMPTY = {};

    private final RowStore store;
    private final WriteBatchWithIndex batch = new WriteBatchWithIndex(true);
    private final ReadOptions reading = new ReadOptions();
    private final RowFeed feed;
    private final LongStream.Builder arrived = LongStream.builder();

    private interface Step {
        void run() throws RocksDBException;
    }

    StoreUpdate(RowStore store) {
        this.store = store;
        this.feed = new RowFeed(store.layout, new RowSink() {
            @Override
            public void put(RowImage image) {
                attempt(() -> write(image));
            }

            @Override
            public void remove(ByteSink id) {
                attempt(() -> erase(id.toArray()));
            }

            @Override
            public void removeOwnedBy(ByteSink owner, long offset) {
                attempt(() -> eraseOwnedBy(owner.toArray()));
            }
        });
    }

    public RowFeed feed() {
        return feed;
    }

    /** The stored row that this one would replace. */
    public Optional<Object[]> replacedBy(byte @Nullable [] kafkaKey, Object[] row) {
        byte[] id = feed.idOf(kafkaKey, row).orElse(null);
        try {
            Entries.IdEntry entry = id == null ? null : entry(id);
            if (id == null || entry == null) {
                return Optional.empty();
            }
            byte[] stored = entry.isPointer() ? get(Entries.key(Entries.GROUPS, entry.body(), id)) : entry.body();
            return Optional.ofNullable(stored).map(bytes -> store.decode(new ByteSource(bytes)));
        } catch (RocksDBException failure) {
            throw store.failed(failure);
        }
    }

    /** The log is not synced: what a power cut loses is a suffix, which is read again from the checkpoint. */
    public void commit(@Nullable Checkpoint checkpoint) {
        try (WriteOptions writing = new WriteOptions()) {
            attempt(() -> {
                if (checkpoint != null) {
                    batch.put(Entries.checkpointKey(), store.advanceTo(checkpoint));
                }
                store.database.write(writing, batch);
            });
        }
        store.arrivals.announce(arrived.build().toArray());
    }

    private void write(RowImage image) throws RocksDBException {
        arrived.add(Arrivals.hash(image.group.buffer(), image.group.size()));
        if (image.id.size() == 0) {
            store.shape.add(EntryKinds.GROUPED);
            batch.put(image.placeKey(new ByteSink()).toArray(), image.row.toArray());
            return;
        }
        byte[] id = image.id.toArray();
        unlink(id);
        int flags = image.flags();
        store.shape.add(EntryKinds.ofIdEntry(flags));
        ByteSink value = new ByteSink();
        image.writeIdEntry(flags, value);
        batch.put(Entries.key(Entries.IDS, id), value.toArray());
        if ((flags & Entries.POINTER) != 0) {
            batch.put(Entries.key(Entries.GROUPS, image.group.toArray(), id), image.row.toArray());
        }
        if ((flags & Entries.OTHER_OWNER) != 0) {
            batch.put(Entries.key(Entries.OWNERS, image.owner.toArray(), id), EMPTY);
        }
    }

    private void erase(byte[] id) throws RocksDBException {
        unlink(id);
        batch.delete(Entries.key(Entries.IDS, id));
    }

    /** Removes the G and T entries of the row with this id. A store that has none needs no read before a write. */
    private void unlink(byte[] id) throws RocksDBException {
        Entries.IdEntry old = store.shape.has(EntryKinds.LINKED) ? entry(id) : null;
        if (old != null && old.isPointer()) {
            batch.delete(Entries.key(Entries.GROUPS, old.body(), id));
        }
        if (old != null && old.otherOwner() != null) {
            batch.delete(Entries.key(Entries.OWNERS, old.otherOwner(), id));
        }
    }

    private void eraseOwnedBy(byte[] owner) throws RocksDBException {
        List<byte[]> ids = new ArrayList<>();
        Entries.IdEntry namesake = entry(owner);
        if (namesake != null && Arrays.equals(namesake.owner(owner), owner)) {
            ids.add(owner);
        }
        if (store.shape.has(EntryKinds.LINKED)) {
            byte[] prefix = Entries.key(Entries.OWNERS, owner);
            try (RocksIterator cursor = batch.newIteratorWithBase(store.database.newIterator())) {
                for (cursor.seek(prefix); RowStore.isWithin(cursor, prefix); cursor.next()) {
                    byte[] key = cursor.key();
                    ids.add(Arrays.copyOfRange(key, prefix.length, key.length));
                }
            }
        }
        for (byte[] id : ids) {
            erase(id);
        }
    }

    private Entries.@Nullable IdEntry entry(byte[] id) throws RocksDBException {
        byte[] value = get(Entries.key(Entries.IDS, id));
        return value == null ? null : Entries.IdEntry.read(value);
    }

    private byte @Nullable [] get(byte[] key) throws RocksDBException {
        return batch.getFromBatchAndDB(store.database, reading, key);
    }

    private void attempt(Step step) {
        try {
            step.run();
        } catch (RocksDBException failure) {
            throw store.failed(failure);
        }
    }

    @Override
    public void close() {
        batch.close();
        reading.close();
    }
}
