package io.weft.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/** The one memory budget of the process: every store's write buffers and cached blocks are charged to one cache. */
public final class StoreMemory implements AutoCloseable {
    /** A lookup reads and checks one whole block, so small blocks make fast lookups. */
    private static final int BLOCK_BYTES = 1024;

    /** An index whose entries share their prefixes is smaller, so more of it stays in the processor's cache. */
    private static final int INDEX_ENTRIES_PER_WHOLE_KEY = 16;

    private static final int BLOOM_BITS_PER_KEY = 10;

    private final long bytes;
    private final Cache cache;
    private final WriteBufferManager writeBuffers;
    private final Filter bloom;

    /** @param libraryFolder where RocksDB's native library is unpacked, so that no kill leaves a copy elsewhere */
    public StoreMemory(long bytes, Path libraryFolder) throws IOException {
        NativeLibraryLoader.getInstance()
                .loadLibrary(
                        Files.createDirectories(libraryFolder).toAbsolutePath().toString());
        RocksDB.loadLibrary();
        this.bytes = bytes;
        this.cache = new LRUCache(bytes);
        this.writeBuffers = new WriteBufferManager(bytes / 2, cache);
        this.bloom = new BloomFilter(BLOOM_BITS_PER_KEY);
    }

    /** For files written in bulk. They lie in one level, where a filter would cost more to build than it saves. */
    Options bulkOptions() {
        return options(table());
    }

    Options liveOptions() {
        return options(table().setFilterPolicy(bloom));
    }

    /** Has a store that someone else opens use this budget in place of its own. */
    public void charge(Options options) {
        BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
        options.setTableFormatConfig(table.setBlockCache(cache)
                        .setCacheIndexAndFilterBlocks(true)
                        .setPinL0FilterAndIndexBlocksInCache(true))
                .setWriteBufferManager(writeBuffers)
                .setWriteBufferSize(Math.min(64L << 20, bytes / 8))
                .setAllowFAllocate(false);
    }

    /** Mapped blocks never enter a block cache, so asking one would only cost each lookup a lock. */
    private static BlockBasedTableConfig table() {
        return new BlockBasedTableConfig()
                .setNoBlockCache(true)
                .setBlockSize(BLOCK_BYTES)
                .setIndexBlockRestartInterval(INDEX_ENTRIES_PER_WHOLE_KEY);
    }

    /** Mapped and not compressed, blocks are read in place from the page cache, with no copy and no system call. */
    private Options options(BlockBasedTableConfig table) {
        return new Options()
                .setTableFormatConfig(table)
                .setAllowMmapReads(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setWriteBufferManager(writeBuffers)
                .setWriteBufferSize(Math.min(64L << 20, bytes / 4))
                .setAllowFAllocate(false)
                .setAvoidFlushDuringShutdown(true)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2);
    }

    public synchronized long used() {
        return cache.isOwningHandle() ? cache.getUsage() : 0;
    }

    @Override
    public synchronized void close() {
        bloom.close();
        writeBuffers.close();
        cache.close();
    }
}
