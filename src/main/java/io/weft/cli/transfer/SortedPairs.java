package io.weft.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.AbstractIterator;
import io.weft.connector.xref.ListLog;
import io.weft.connector.xref.ListRecord;
import io.weft.store.StoreException;
import io.weft.support.progress.Step;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** The last entry of each old id, on disk. Ids of digits come first, by length and so mostly by value, and then the rest. */
final class SortedPairs implements ListLog.Sink, Iterable<ListRecord.Entry>, AutoCloseable {
    private static final int BATCH = 10_000;
    private static final short NOT_DIGITS = Short.MAX_VALUE;

    private final Path folder;
    private final Step step;
    private final Options options = new Options()
            .setCreateIfMissing(true)
            .setAvoidFlushDuringShutdown(true)
            .setAllowFAllocate(false);
    private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
    private final WriteBatch batch = new WriteBatch();
    private final RocksDB database;
    private final double total;
    private @Nullable RocksIterator cursor;
    private long given;

    /** @param total about how many entries will come */
    SortedPairs(Scratch scratch, Step step, long total) {
        this.folder = scratch.store();
        this.step = step;
        this.total = Math.max(1, total);
        try {
            this.database = RocksDB.open(options, folder.toString());
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
    }

    @Override
    public void restart() {
        try {
            batch.deleteRange(new byte[] {0}, new byte[] {(byte) 0xFF});
            write();
            database.compactRange();
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
    }

    @Override
    public void accept(ListRecord.Entry entry) {
        byte[] oldId = entry.oldId().getBytes(UTF_8);
        boolean digits = entry.oldId().chars().allMatch(letter -> letter >= '0' && letter <= '9');
        byte[] key = ByteBuffer.allocate(Short.BYTES + oldId.length)
                .putShort(digits ? (short) oldId.length : NOT_DIGITS)
                .put(oldId)
                .array();
        try {
            if (entry.newId() == null) {
                batch.delete(key);
            } else {
                batch.put(key, entry.newId().getBytes(UTF_8));
            }
            if (batch.count() >= BATCH) {
                write();
            }
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
        step.advance(1, step.records() / total);
    }

    private void write() throws RocksDBException {
        database.write(unlogged, batch);
        batch.clear();
    }

    /** How many pairs the iterator has given. */
    long given() {
        return given;
    }

    /** It may be asked for once. */
    @Override
    public Iterator<ListRecord.Entry> iterator() {
        try {
            write();
        } catch (RocksDBException failure) {
            throw new StoreException(folder, failure);
        }
        RocksIterator pairs = database.newIterator();
        cursor = pairs;
        pairs.seekToFirst();
        return new AbstractIterator<>() {
            @Override
            protected ListRecord.@Nullable Entry computeNext() {
                return pairs.isValid() ? take(pairs) : end(pairs);
            }

            private ListRecord.@Nullable Entry end(RocksIterator stopped) {
                try {
                    stopped.status();
                    return endOfData();
                } catch (RocksDBException failure) {
                    throw new StoreException(folder, failure);
                }
            }
        };
    }

    private ListRecord.Entry take(RocksIterator pairs) {
        byte[] key = pairs.key();
        ListRecord.Entry pair = new ListRecord.Entry(
                new String(key, Short.BYTES, key.length - Short.BYTES, UTF_8), new String(pairs.value(), UTF_8));
        pairs.next();
        given++;
        return pair;
    }

    @Override
    public void close() {
        Stream.of(cursor, batch, unlogged, database, options)
                .filter(Objects::nonNull)
                .forEach(AbstractNativeReference::close);
    }
}
