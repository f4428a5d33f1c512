package io.weft.store;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes entries that come in key order to table files, and hands each finished file to the store. */
final class SstWriter implements AutoCloseable {
    private final RocksDB database;
    private final Path folder;
    private final Options options;
    private final EnvOptions environment = new EnvOptions();
    private ByteBuffer key = ByteBuffer.allocateDirect(1024);
    private ByteBuffer value = ByteBuffer.allocateDirect(1024);
    private @Nullable SstFileWriter writer;
    private String file = "";

    SstWriter(RocksDB database, Path folder, StoreMemory memory) {
        this.database = database;
        this.folder = folder;
        this.options = memory.bulkOptions();
    }

    void put(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd) throws RocksDBException {
        if (writer == null) {
            file = folder.resolve(UUID.randomUUID() + ".bulk").toString();
            writer = new SstFileWriter(environment, options);
            writer.open(file);
        }
        key = fill(key, bytes, keyStart, keyEnd);
        value = fill(value, bytes, valueStart, valueEnd);
        writer.put(key, value);
    }

    /** Ends the current file, if it has anything. The next entry may have any key. */
    void ingest() throws RocksDBException {
        if (writer != null) {
            try (SstFileWriter finished = writer;
                    IngestExternalFileOptions moving = new IngestExternalFileOptions()) {
                writer = null;
                finished.finish();
                PageCache.warm(Path.of(file));
                database.ingestExternalFile(List.of(file), moving.setMoveFiles(true));
            }
        }
    }

    private static ByteBuffer fill(ByteBuffer buffer, byte[] bytes, int start, int end) {
        ByteBuffer roomy = buffer.capacity() >= end - start ? buffer : ByteBuffer.allocateDirect(2 * (end - start));
        return roomy.clear().put(bytes, start, end - start).flip();
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
        environment.close();
        options.close();
    }
}
