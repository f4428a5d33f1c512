package io.weft.support.sort;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads one run of a {@link DiskSort}. Only the next key is held, so large values cost no memory while they wait. */
final class SortedRun {
    private final FileChannel file;
    private final long start;
    private final long end;
    private final ByteBuffer buffer;
    private long fetched;
    private byte[] key = new byte[0];

    SortedRun(FileChannel file, long start, long end, int bufferBytes) {
        this.file = file;
        this.start = start;
        this.end = end;
        this.fetched = start;
        this.buffer = ByteBuffer.allocate(bufferBytes).limit(0);
    }

    long start() {
        return start;
    }

    byte[] key() {
        return key;
    }

    /** Reads the next key, if there is one. The value before it must have been taken. */
    boolean advance() throws IOException {
        if (fetched == end && !buffer.hasRemaining()) {
            return false;
        }
        key = sized();
        return true;
    }

    byte[] takeValue() throws IOException {
        return sized();
    }

    private byte[] sized() throws IOException {
        return take(
                buffer.remaining() >= Integer.BYTES
                        ? buffer.getInt()
                        : ByteBuffer.wrap(take(Integer.BYTES)).getInt());
    }

    private byte[] take(int length) throws IOException {
        byte[] bytes = new byte[length];
        int taken = 0;
        while (taken < length) {
            if (!buffer.hasRemaining()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), end - fetched));
                if (file.read(buffer, fetched) <= 0) {
                    throw new EOFException("a file for sorting is cut short");
                }
                fetched += buffer.flip().remaining();
            }
            int piece = Math.min(length - taken, buffer.remaining());
            buffer.get(bytes, taken, piece);
            taken += piece;
        }
        return bytes;
    }
}
