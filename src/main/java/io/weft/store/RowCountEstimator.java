package io.weft.store;

import io.weft.reference.Size;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Counts a store's rows. Entries are spread over buckets by hash, so the first buckets are a sample of all. */
final class RowCountEstimator {
    private static final int BUCKETS = 256;
    private static final int ENOUGH_ROWS = 20_000;

    private RowCountEstimator() {}

    static Size of(RocksDB database) throws RocksDBException {
        try (ReadOptions options = new ReadOptions().setFillCache(false);
                RocksIterator cursor = database.newIterator(options)) {
            return new Size(
                    rows(cursor, Entries.IDS) + rows(cursor, Entries.GROUPS),
                    database.getLongProperty("rocksdb.live-sst-files-size")
                            + database.getLongProperty("rocksdb.cur-size-all-mem-tables"));
        }
    }

    private static long rows(RocksIterator cursor, int space) throws RocksDBException {
        long seen = 0;
        long rows = 0;
        int bucket = 0;
        for (; bucket < BUCKETS && seen < ENOUGH_ROWS; bucket++) {
            byte[] prefix = {(byte) space, (byte) bucket};
            for (cursor.seek(prefix); RowStore.isWithin(cursor, prefix); cursor.next()) {
                seen++;
                rows += space == Entries.GROUPS || (cursor.value()[0] & Entries.POINTER) == 0 ? 1 : 0;
            }
        }
        return rows * BUCKETS / bucket;
    }
}
