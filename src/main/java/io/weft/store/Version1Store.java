package io.weft.store;

import com.google.common.collect.Maps;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.reference.KeyEncoding;
import io.weft.reference.Shards;
import io.weft.support.Retrier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Reads a store of format version 1, which was wholly in RocksDB, so that its rows can be carried over. Each key is a
 * letter, one byte of a hash, and keys as {@link KeyEncoding} has them.
 *
 * <pre>
 * K id          flags, [owner], row or join key
 * G key id      row
 * M             one byte, the positions, the time of the last poll, and the truncates
 * </pre>
 *
 * <p>An id is a Kafka key's raw bytes, the fields of {@code id}, or 0x02 with a partition in 4 bytes and an offset in 8.
 * A row from a change event starts with its partition, offset and timestamp.
 */
public final class Version1Store implements AutoCloseable {
    private static final int HEAD = 2;
    private static final int POINTER = 1;
    private static final int NO_OWNER = 2;
    private static final int OTHER_OWNER = 4;
    private static final int PLACE = 0x02;

    private final Path folder;
    private final Options options;
    private final RocksDB database;

    /** Opens it read-only, so that it stays whole until its successor is. */
    public Version1Store(Path folder, StoreMemory memory) {
        this.folder = folder;
        this.options = memory.liveOptions();
        try {
            this.database = RocksDB.openReadOnly(options, folder.toString());
        } catch (RocksDBException failure) {
            options.close();
            throw new StoreException(folder, failure);
        }
    }

    /** Whether its first load finished. */
    public boolean isLoaded() {
        return state().isPresent();
    }

    private Optional<StoreState> state() {
        byte[] saved = get(new byte[] {'M'});
        if (saved == null) {
            return Optional.empty();
        }
        ByteSource source = new ByteSource(saved, 1);
        Map<Integer, Long> positions = new HashMap<>();
        for (int left = source.getCount(); left > 0; left--) {
            positions.put(source.getCount(), source.getUnsigned());
        }
        long followedAt = source.getSigned();
        Map<Integer, Stamp> truncates = new HashMap<>();
        for (int left = source.getCount(); left > 0; left--) {
            Stamp truncate = readStamp(source);
            truncates.put(truncate.partition(), truncate);
        }
        // The records were not counted. One for each offset is the most that there can have been.
        Checkpoint checkpoint = new Checkpoint(
                Maps.transformValues(positions, offset -> new Checkpoint.Partition(offset, -1, offset, followedAt, 0)));
        return Optional.of(new StoreState(checkpoint, truncates, 0, Shards.ALL, Long.MIN_VALUE));
    }

    private static Stamp readStamp(ByteSource source) {
        return new Stamp(source.getCount(), source.getUnsigned(), source.getSigned());
    }

    /**
     * Loads every row, and the checkpoint, into an empty store of the same plan.
     *
     * @param identity gives what identifies a raw Kafka key
     */
    public void copyTo(RowStore target, UnaryOperator<byte[]> identity, int threads, Retrier retrier) {
        try (BulkLoad load = target.load();
                RocksIterator entries = database.newIterator()) {
            Copy copy = new Copy(target.layout(), load.newFeed(), identity);
            for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                retrier.cancellation().throwIfCancelled();
                copy.add(entries.key(), entries.value());
            }
            entries.status();
            load.finish(state().orElseThrow(), threads, retrier);
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
    }

    private final class Copy {
        private final StoreLayout layout;
        private final RowFeed feed;
        private final UnaryOperator<byte[]> identity;

        Copy(StoreLayout layout, RowFeed feed, UnaryOperator<byte[]> identity) {
            this.layout = layout;
            this.feed = feed;
            this.identity = identity;
        }

        void add(byte[] key, byte[] value) {
            if (key[0] == 'K' && (value[0] & POINTER) == 0) {
                byte[] id = Arrays.copyOfRange(key, HEAD, key.length);
                ByteSource source = new ByteSource(value);
                add(id, readOwner(id, source), id, source, value.length);
            } else if (key[0] == 'G') {
                ByteSource name = new ByteSource(key, HEAD);
                layout.keyFields().forEach(unused -> KeyEncoding.readSpelled(name));
                byte[] id = Arrays.copyOfRange(key, name.position(), key.length);
                byte[] pointer = layout.idFields().isEmpty()
                        ? null
                        : get(new ByteSink()
                                .put('K')
                                .put(Entry.hash(id))
                                .put(id)
                                .toArray());
                byte[] owner = pointer == null ? Entry.EMPTY : readOwner(id, new ByteSource(pointer));
                add(id, owner, Arrays.copyOfRange(key, HEAD, name.position()), new ByteSource(value), value.length);
            }
        }

        private void add(byte[] id, byte[] owner, byte[] joinKey, ByteSource row, int end) {
            boolean changeEvents = layout.source().changeEvents();
            Stamp stamp = changeEvents ? readStamp(row) : Stamp.BEFORE_ALL;
            byte[] newId = layout.idFields().isEmpty() && id[0] != PLACE ? identify(id) : id;
            if (id[0] == PLACE) {
                ByteSource place = new ByteSource(id, 1);
                stamp = changeEvents
                        ? stamp
                        : new Stamp(
                                (int) place.getFixed(Integer.BYTES),
                                place.getFixed(Long.BYTES),
                                Stamp.BEFORE_ALL.millis());
                newId = Entry.EMPTY;
            }
            feed.carryOver(
                    newId,
                    layout.idFields().isEmpty() || owner.length == 0 ? Entry.EMPTY : identify(owner),
                    joinKey,
                    stamp,
                    row.get(end - row.position()));
        }

        private byte[] identify(byte[] storedKey) {
            ByteSink sink = new ByteSink();
            KeyEncoding.writeSpelled(identity.apply(KeyEncoding.readSpelled(new ByteSource(storedKey))), sink);
            return sink.toArray();
        }
    }

    /** Empty if the row has no Kafka key. */
    private static byte[] readOwner(byte[] id, ByteSource idEntry) {
        int flags = idEntry.get();
        return (flags & OTHER_OWNER) != 0 ? idEntry.getSized() : (flags & NO_OWNER) != 0 ? Entry.EMPTY : id;
    }

    private byte @Nullable [] get(byte[] key) {
        try {
            return database.get(key);
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
    }

    @Override
    public void close() {
        database.close();
        options.close();
    }
}
