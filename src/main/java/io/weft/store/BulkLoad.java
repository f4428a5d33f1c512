package io.weft.store;

import com.google.common.io.Closer;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.support.Futures;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.commons.io.file.PathUtils;
import org.rocksdb.RocksDBException;

/**
 * The first load of a store, as sorted table files that RocksDB takes over whole: no log, no memtable, no compaction,
 * and one level to search afterwards.
 *
 * <p>Changes are first sorted by id, which leaves the last of each. Those give the K entries, and the G and T entries
 * that go with them are then sorted in their turn.
 */
public final class BulkLoad implements Closeable {
    private static final long TABLE_BYTES = 32 << 20;
    private static final int MOST_TOMBSTONES = 500_000;

    private final Path folder;
    private final StoreMemory memory;
    private final RowStore store;
    private final Closer spools = Closer.create();
    private final Spool ids;
    private final Spool groups;
    private final Spool owners;
    private final List<Spool.Writer> writers = new CopyOnWriteArrayList<>();

    /** Where the Kafka key is not the id: the offset of each key's last tombstone. */
    private final Map<ByteBuffer, Long> tombstones = new ConcurrentHashMap<>();

    private boolean finished;

    /** Anything in the folder is deleted. */
    public BulkLoad(Path folder, StoreLayout layout, StoreMemory memory) throws IOException {
        this.folder = folder;
        this.memory = memory;
        PathUtils.cleanDirectory(Files.createDirectories(folder));
        this.ids = spools.register(new Spool(folder.resolve("ids.spool")));
        this.groups = spools.register(new Spool(folder.resolve("groups.spool")));
        this.owners = spools.register(new Spool(folder.resolve("owners.spool")));
        try {
            this.store = new RowStore(folder, layout, memory, true);
        } catch (RocksDBException failure) {
            spools.close();
            throw new StoreException(folder, failure);
        }
    }

    /** A feed for one thread. All changes of one id must go through the same feed, in order. */
    public RowFeed newFeed() {
        return new RowFeed(store.layout, new Intake());
    }

    /** Whether more would not fit in memory when sorted. The caller then finishes, and adds the rest as updates. */
    public boolean isFull() {
        return ids.largestBucket() > Spool.CHUNK_BYTES || tombstones.size() > MOST_TOMBSTONES;
    }

    /** Once every feed is done. The store counts as absent until an update has given it a checkpoint. */
    public RowStore finish(int threads, Retrier retrier) {
        writers.forEach(Spool.Writer::flush);
        writers.clear();
        ingest(ids, threads, retrier, IdTables::new);
        ingest(groups, threads, retrier, table -> table::put);
        ingest(owners, threads, retrier, table -> table::put);
        finished = true;
        return store;
    }

    private void ingest(Spool spool, int threads, Retrier retrier, Function<SstWriter, SortedChunk.Visitor> visitors) {
        List<Callable<Void>> tasks = new ArrayList<>();
        long bytes = 0;
        for (int first = 0, bucket = 0; bucket < Spool.BUCKETS; bucket++) {
            bytes += spool.size(bucket);
            if (bytes >= TABLE_BYTES || (bytes > 0 && bucket == Spool.BUCKETS - 1)) {
                int from = first;
                int to = bucket + 1;
                tasks.add(() -> {
                    retrier.proceed();
                    writeTables(spool, from, to, visitors);
                    return null;
                });
                first = to;
                bytes = 0;
            }
        }
        // One more thread than cores, since each spends part of its time waiting for the disk.
        Futures.inParallel("sort", threads + 1, tasks);
    }

    private void writeTables(Spool spool, int from, int to, Function<SstWriter, SortedChunk.Visitor> visitors)
            throws IOException {
        try (SstWriter table = new SstWriter(store.database, folder, memory)) {
            SortedChunk.Visitor visitor = visitors.apply(table);
            for (int bucket = from; bucket < to; bucket++) {
                // Only all changes of an id together tell which is last. G and T keys never repeat, so they can be
                // split.
                List<List<Spool.Block>> chunks =
                        spool.chunks(bucket, spool == ids ? Long.MAX_VALUE : Spool.CHUNK_BYTES);
                for (List<Spool.Block> chunk : chunks) {
                    new SortedChunk(spool.read(chunk)).forEach(visitor);
                    if (chunks.size() > 1) {
                        table.ingest();
                    }
                }
            }
            table.ingest();
            if (visitor instanceof IdTables idTables) {
                idTables.flush();
            }
        } catch (RocksDBException failure) {
            throw store.failed(failure);
        }
    }

    @Override
    public void close() throws IOException {
        if (!finished) {
            store.close();
        }
        spools.close();
    }

    /** Spools a change by its id: nothing for a removal, else the offset, the sized K entry, and a pointer's row. */
    private final class Intake implements RowSink {
        private final Spool.Writer idWriter = ids.new Writer();
        private final Spool.Writer groupWriter = groups.new Writer();
        private final ByteSink key = new ByteSink();
        private final ByteSink entry = new ByteSink();
        private final ByteSink value = new ByteSink();
        private final boolean needsOffsets = !store.layout.idFields().isEmpty();

        Intake() {
            writers.addAll(List.of(idWriter, groupWriter));
        }

        @Override
        public void put(RowImage image) {
            if (image.id.size() == 0) {
                store.shape.add(EntryKinds.GROUPED);
                groupWriter.add(image.placeKey(key), image.row.buffer(), 0, image.row.size());
                return;
            }
            int flags = image.flags();
            image.writeIdEntry(flags, entry.clear());
            value.clear()
                    .putUnsigned(needsOffsets ? image.offset : 0)
                    .putUnsigned(entry.size())
                    .put(entry.buffer(), 0, entry.size());
            if ((flags & Entries.POINTER) != 0) {
                value.put(image.row.buffer(), 0, image.row.size());
            }
            idWriter.add(
                    Entries.start(key, Entries.IDS, image.id.buffer(), image.id.size()),
                    value.buffer(),
                    0,
                    value.size());
        }

        @Override
        public void remove(ByteSink id) {
            idWriter.add(Entries.start(key, Entries.IDS, id.buffer(), id.size()), value.buffer(), 0, 0);
        }

        @Override
        public void removeOwnedBy(ByteSink owner, long offset) {
            tombstones.put(ByteBuffer.wrap(owner.toArray()), offset);
        }
    }

    /** Writes the K entry of each id's last change, and spools the G and T entries that go with it. */
    private final class IdTables implements SortedChunk.Visitor {
        private final SstWriter table;
        private final Spool.Writer groupWriter = groups.new Writer();
        private final Spool.Writer ownerWriter = owners.new Writer();
        private final ByteSink key = new ByteSink();

        IdTables(SstWriter table) {
            this.table = table;
        }

        @Override
        public void visit(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd)
                throws RocksDBException {
            if (valueStart == valueEnd) {
                return;
            }
            ByteSource value = new ByteSource(bytes, valueStart);
            long offset = value.getUnsigned();
            int entryStart = value.skipSized();
            int entryEnd = value.position();
            int flags = bytes[entryStart];
            if (flags != 0 || !tombstones.isEmpty()) {
                byte[] id = Arrays.copyOfRange(bytes, keyStart + Entries.HEAD, keyEnd);
                Entries.IdEntry entry = Entries.IdEntry.read(Arrays.copyOfRange(bytes, entryStart, entryEnd));
                byte[] owner = entry.owner(id);
                if (owner != null
                        && !tombstones.isEmpty()
                        && tombstones.getOrDefault(ByteBuffer.wrap(owner), -1L) > offset) {
                    return;
                }
                if (entry.isPointer()) {
                    groupWriter.add(
                            Entries.start(key, Entries.GROUPS, entry.body(), entry.body().length)
                                    .put(id),
                            bytes,
                            entryEnd,
                            valueEnd - entryEnd);
                }
                if (entry.otherOwner() != null) {
                    ownerWriter.add(
                            Entries.start(key, Entries.OWNERS, entry.otherOwner(), entry.otherOwner().length)
                                    .put(id),
                            bytes,
                            0,
                            0);
                }
            }
            store.shape.add(EntryKinds.ofIdEntry(flags));
            table.put(bytes, keyStart, keyEnd, entryStart, entryEnd);
        }

        void flush() {
            groupWriter.flush();
            ownerWriter.flush();
        }
    }
}
