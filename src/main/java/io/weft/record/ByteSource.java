package io.weft.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ByteSink} wrote. */
public final class ByteSource {
    private final byte[] bytes;
    private int position;

    public ByteSource(byte[] bytes) {
        this(bytes, 0);
    }

    public ByteSource(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    public int get() {
        return bytes[position++] & 0xFF;
    }

    public byte[] get(int length) {
        return Arrays.copyOfRange(bytes, skip(length), position);
    }

    public long getFixed(int count) {
        long number = 0;
        for (int i = 0; i < count; i++) {
            number = (number << 8) | get();
        }
        return number;
    }

    public long getUnsigned() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return number;
            }
        }
    }

    public int getCount() {
        return Math.toIntExact(getUnsigned());
    }

    public long getSigned() {
        long zigzag = getUnsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    public byte[] getSized() {
        return get(getCount());
    }

    public byte @Nullable [] getNullable() {
        int lengthPlusOne = getCount();
        return lengthPlusOne == 0 ? null : get(lengthPlusOne - 1);
    }

    public String getText() {
        int length = getCount();
        return new String(bytes, skip(length), length, UTF_8);
    }

    /** Skips that many bytes, and returns the offset of the first. */
    public int skip(int length) {
        int start = Objects.checkFromIndexSize(position, length, bytes.length);
        position += length;
        return start;
    }

    /** Skips what {@link #getSized} would read, and returns the offset at which its content starts. */
    public int skipSized() {
        return skip(getCount());
    }

    public int position() {
        return position;
    }

    public boolean hasMore() {
        return position < bytes.length;
    }
}
