package io.weft.store;

import com.google.common.collect.Lists;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.reference.Arrivals;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.reference.Size;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows of one reference. Any number of threads look up, while one at a time updates. */
public final class RowStore implements Reference, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RowStore.class);
    private static final int USUAL_VALUE_BYTES = 1024;

    final RocksDB database;
    final StoreLayout layout;
    final EntryKinds shape = new EntryKinds();

    private final Path folder;
    private final Options options;

    /** Closing under a reader would crash the process, not throw. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private volatile Checkpoint checkpoint = Checkpoint.NONE;

    /** Nobody hears these, until {@link #announceTo} gives others. */
    volatile Arrivals arrivals = new Arrivals();

    RowStore(Path folder, StoreLayout layout, StoreMemory memory, boolean create) throws RocksDBException {
        this.folder = folder;
        this.layout = layout;
        this.options = memory.liveOptions().setCreateIfMissing(create);
        try {
            this.database = RocksDB.open(options, folder.toString());
        } catch (RocksDBException failure) {
            options.close();
            throw failure;
        }
    }

    /** The store in the folder, unless there is none, its first load did not finish, or it is damaged. */
    public static Optional<RowStore> open(Path folder, StoreLayout layout, StoreMemory memory) {
        if (!Files.isDirectory(folder)) {
            return Optional.empty();
        }
        RowStore store = null;
        try {
            store = new RowStore(folder, layout, memory, false);
            byte[] saved = store.database.get(Entries.checkpointKey());
            if (saved != null) {
                ByteSource source = new ByteSource(saved);
                store.shape.add(source.get());
                store.checkpoint = Checkpoint.read(source);
                PageCache.warmInBackground(folder);
                return Optional.of(store);
            }
        } catch (RocksDBException damaged) {
            LOG.warn("The store in {} cannot be opened, so it is built again: {}", folder, damaged.getMessage());
        }
        if (store != null) {
            store.close();
        }
        return Optional.empty();
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    /** From now on, each committed update announces the grouping keys of its rows. */
    public void announceTo(Arrivals listeners) {
        arrivals = listeners;
    }

    /** Changes that become visible, and durable, all at once. */
    public StoreUpdate update() {
        return new StoreUpdate(this);
    }

    @Override
    public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<JoinKey> keys = Lists.transform(requests, LookupRequest::key);
        closing.readLock().lock();
        try {
            if (!database.isOwningHandle()) {
                throw new CancellationException("The store is closed");
            }
            // RocksDB counts every step of a read for the calling thread, unless that thread says not to.
            database.setPerfLevel(PerfLevel.DISABLE);
            List<List<Object[]>> rows = new ArrayList<>(Collections.nCopies(keys.size(), List.of()));
            if (shape.has(EntryKinds.INLINE)) {
                readInline(keys, rows);
                budget.spend(keys.size());
            }
            if (shape.has(EntryKinds.GROUPED)) {
                readGroups(keys, rows, budget);
            }
            return Lists.transform(rows, LookupResult::of);
        } catch (RocksDBException failure) {
            throw failed(failure);
        } finally {
            closing.readLock().unlock();
        }
    }

    /** Key by key: the Java binding's multiGet gives null for a key in a corrupt block, which would pass for a miss. */
    private void readInline(List<JoinKey> keys, List<List<Object[]>> rows) throws RocksDBException {
        ByteSink id = new ByteSink();
        byte[] value = new byte[USUAL_VALUE_BYTES];
        for (int i = 0; i < keys.size(); i++) {
            byte[] key = keys.get(i).bytes();
            Entries.start(id, Entries.IDS, key, key.length);
            int size = database.get(id.buffer(), 0, id.size(), value, 0, value.length);
            while (size > value.length) {
                value = new byte[2 * size];
                size = database.get(id.buffer(), 0, id.size(), value, 0, value.length);
            }
            if (size != RocksDB.NOT_FOUND && (value[0] & Entries.POINTER) == 0) {
                Object[] row = decode(Entries.IdEntry.bodyOf(value));
                rows.set(i, row == null ? List.of() : Collections.singletonList(row));
            }
        }
    }

    private void readGroups(List<JoinKey> keys, List<List<Object[]>> rows, Budget budget) throws RocksDBException {
        try (RocksIterator cursor = database.newIterator()) {
            for (int i = 0; i < keys.size(); i++) {
                byte[] prefix = Entries.key(Entries.GROUPS, keys.get(i).bytes());
                List<Object[]> group = new ArrayList<>(rows.get(i));
                for (cursor.seek(prefix); isWithin(cursor, prefix); cursor.next()) {
                    budget.spend(1);
                    Object[] row = decode(new ByteSource(cursor.value()));
                    if (row != null) {
                        group.add(row);
                    }
                }
                rows.set(i, group);
            }
        }
    }

    /** Throws if the cursor stopped at a fault, which must not pass for the end of a group. */
    static boolean isWithin(RocksIterator cursor, byte[] prefix) throws RocksDBException {
        if (!cursor.isValid()) {
            cursor.status();
            return false;
        }
        byte[] key = cursor.key();
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** The row, or null if a truncate came after it. */
    Object @Nullable [] decode(ByteSource stored) {
        if (layout.stamped() && checkpoint.truncates().values().stream().anyMatch(Stamp.read(stored)::isBefore)) {
            return null;
        }
        return layout.codec().read(stored);
    }

    /** Takes the checkpoint as current, and gives the value of its entry. */
    byte[] advanceTo(Checkpoint next) {
        checkpoint = next;
        ByteSink value = new ByteSink().put(shape.bits());
        next.write(value);
        return value.toArray();
    }

    StoreException failed(RocksDBException failure) {
        return new StoreException(folder, failure);
    }

    /** Absent once the store is closed. */
    public Optional<Size> size() {
        closing.readLock().lock();
        try {
            return database.isOwningHandle() ? Optional.of(RowCountEstimator.of(database)) : Optional.empty();
        } catch (RocksDBException failure) {
            throw failed(failure);
        } finally {
            closing.readLock().unlock();
        }
    }

    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            database.close();
            options.close();
        } finally {
            closing.writeLock().unlock();
        }
    }
}
