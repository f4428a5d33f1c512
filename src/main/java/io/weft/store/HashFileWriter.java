package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.support.RunFailedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;

/** Writes a {@link HashFile} from entries that come in order. */
final class HashFileWriter implements Closeable {
    /** A larger bucket costs each lookup more cache lines. A smaller one costs more index and checksums. */
    private static final int BUCKET_BYTES = 192;

    private static final int WRITE_BYTES = 256 << 10;

    private final Path path;
    private final FileChannel file;
    private final int prefixBits;
    private final int[] starts;
    private final ByteSink buffer = new ByteSink(4096);
    private final CRC32C crc = new CRC32C();
    private long written;
    private int bucket;
    private long entries;

    /** The buffer's bytes from here on belong to the current bucket, and are not yet in its checksum. */
    private int unsummed;

    /** The expected size need only be roughly right. */
    HashFileWriter(Path path, int prefixBits, long expectedEntries, long expectedBytes) throws IOException {
        this.path = path;
        this.prefixBits = prefixBits;
        this.starts = new int[(int) Math.max(1, Math.min(expectedEntries, expectedBytes / BUCKET_BYTES)) + 1];
        this.file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    void add(Entry entry) throws IOException {
        begin(entry.hash).put(entry.bytes, entry.start, entry.end - entry.start);
    }

    /** Adds an entry of this name with another value. */
    void add(Entry name, byte[] value) throws IOException {
        Entry.writeHeader(begin(name.hash), name.keyEnd - name.keyStart, name.valueStart - name.keyEnd, value.length)
                .put(name.bytes, name.keyStart, name.valueStart - name.keyStart)
                .put(value);
    }

    private ByteSink begin(int hash) throws IOException {
        endBucketsBefore(HashFile.bucketOf(hash, prefixBits, starts.length - 1));
        if (buffer.size() >= WRITE_BYTES) {
            flush();
        }
        entries++;
        return buffer;
    }

    private void endBucketsBefore(int next) {
        while (bucket < next) {
            crc.update(buffer.buffer(), unsummed, buffer.size() - unsummed);
            buffer.putFixed(HashFile.checksum(crc, bucket, starts.length - 1), Integer.BYTES);
            crc.reset();
            unsummed = buffer.size();
            starts[++bucket] = (int) (written + buffer.size());
        }
    }

    private void flush() throws IOException {
        crc.update(buffer.buffer(), unsummed, buffer.size() - unsummed);
        written += buffer.size();
        if (written > Integer.MAX_VALUE) {
            throw new RunFailedException(
                    "The store in " + path.getParent() + " is too large: the rows of one join key may"
                            + " take 2 GB, and all rows 500 GB. Use fewer of the reference's fields, or match on more keys.");
        }
        for (ByteBuffer bytes = ByteBuffer.wrap(buffer.buffer(), 0, buffer.size()); bytes.hasRemaining(); ) {
            file.write(bytes);
        }
        buffer.clear();
        unsummed = 0;
    }

    long entries() {
        return entries;
    }

    HashFile finish() throws IOException {
        endBucketsBefore(starts.length - 1);
        for (int start : starts) {
            buffer.putFixed(start, Integer.BYTES);
        }
        buffer.putFixed(starts.length - 1L, Integer.BYTES);
        flush();
        return new HashFile(path, prefixBits, written);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
