package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.support.FileFailures;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Entries on their way to being sorted, dealt into buckets by their key's hash byte and spilled to one file. Within a
 * bucket, the entries of each writer keep their order.
 */
final class Spool implements Closeable {
    static final int BUCKETS = 256;

    /** The most of a bucket that is sorted at once. */
    static final int CHUNK_BYTES = 32 << 20;

    private static final int BLOCK_BYTES = 16 << 10;

    private final Path path;
    private final FileChannel file;
    private final List<List<Block>> blocks =
            Stream.<List<Block>>generate(ArrayList::new).limit(BUCKETS).toList();
    private final long[] sizes = new long[BUCKETS];
    private long end;
    private volatile long largestBucket;

    /** Whole entries, each a sized key and a sized value. */
    record Block(long position, int length) {}

    Spool(Path path) throws IOException {
        this.path = path;
        this.file = FileChannel.open(
                path, StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    /** One thread's way in. What it holds reaches the spool by {@link #flush}. */
    final class Writer {
        private final ByteSink[] buffers =
                Stream.generate(ByteSink::new).limit(BUCKETS).toArray(ByteSink[]::new);

        void add(ByteSink key, byte[] value, int offset, int length) {
            int bucket = key.buffer()[1] & 0xFF;
            ByteSink buffer = buffers[bucket];
            if (buffer.size() + key.size() + length > BLOCK_BYTES - 2 * Integer.BYTES) {
                spill(bucket, buffer);
            }
            buffer.putUnsigned(key.size())
                    .put(key.buffer(), 0, key.size())
                    .putUnsigned(length)
                    .put(value, offset, length);
            if (buffer.size() > BLOCK_BYTES) {
                spill(bucket, buffer);
                buffers[bucket] = new ByteSink();
            }
        }

        void flush() {
            for (int bucket = 0; bucket < BUCKETS; bucket++) {
                spill(bucket, buffers[bucket]);
            }
        }
    }

    private void spill(int bucket, ByteSink buffer) {
        if (buffer.size() == 0) {
            return;
        }
        long position = reserve(bucket, buffer.size());
        try {
            ByteBuffer bytes = ByteBuffer.wrap(buffer.buffer(), 0, buffer.size());
            while (bytes.hasRemaining()) {
                file.write(bytes, position + bytes.position());
            }
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + path, failure);
        }
        buffer.clear();
    }

    private synchronized long reserve(int bucket, int length) {
        long position = end;
        end += length;
        blocks.get(bucket).add(new Block(position, length));
        sizes[bucket] += length;
        largestBucket = Math.max(largestBucket, sizes[bucket]);
        return position;
    }

    long largestBucket() {
        return largestBucket;
    }

    synchronized long size(int bucket) {
        return sizes[bucket];
    }

    /** The bucket in parts of about {@code limit} bytes. */
    synchronized List<List<Block>> chunks(int bucket, long limit) {
        List<List<Block>> chunks = new ArrayList<>();
        long room = 0;
        for (Block block : blocks.get(bucket)) {
            if (room <= 0) {
                chunks.add(new ArrayList<>());
                room = limit;
            }
            chunks.get(chunks.size() - 1).add(block);
            room -= block.length();
        }
        return chunks;
    }

    byte[] read(List<Block> chunk) throws IOException {
        ByteBuffer bytes =
                ByteBuffer.allocate(chunk.stream().mapToInt(Block::length).sum());
        for (Block block : chunk) {
            int start = bytes.position();
            bytes.limit(start + block.length());
            while (bytes.hasRemaining()) {
                if (file.read(bytes, block.position() + bytes.position() - start) < 0) {
                    throw new EOFException(path + " is cut short");
                }
            }
        }
        return bytes.array();
    }

    @Override
    public void close() throws IOException {
        file.close();
        Files.deleteIfExists(path);
    }
}
