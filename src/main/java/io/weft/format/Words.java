package io.weft.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches text eight bytes at a time, in a {@code long} (SWAR). A search gives a mask, in which the high bit of each
 * byte that matches is set.
 */
public final class Words {
    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7F * ONES;
    private static final long HIGH_BITS = ~LOW_BITS;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    /** The eight bytes from the offset on, with the first in the lowest bits. */
    public static long read(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    /** A word that has this byte eight times. */
    public static long repeat(int oneByte) {
        return (oneByte & 0xFF) * ONES;
    }

    /** Marks the bytes that equal those of {@code repeated}. */
    public static long equalTo(long word, long repeated) {
        long differences = word ^ repeated;
        return ~(((differences & LOW_BITS) + LOW_BITS) | differences) & HIGH_BITS;
    }

    /** Marks the bytes up to a carriage return: the line breaks, the tab and some rare control characters. */
    public static long controls(long word) {
        return ~(((word & LOW_BITS) + (0x7F - '\r') * ONES) | word) & HIGH_BITS;
    }

    public static boolean isAscii(long word) {
        return (word & HIGH_BITS) == 0;
    }

    /** The place of the first marked byte in its word. */
    public static int first(long mask) {
        return Long.numberOfTrailingZeros(mask) >>> 3;
    }

    /** The offset of the next line break or wanted byte. There must be one, and seven more bytes after it. */
    public static int nextBreakOr(long repeated, byte[] bytes, int from) {
        int offset = from;
        while (true) {
            long word = read(bytes, offset);
            long found = equalTo(word, repeated) | controls(word);
            if (found == 0) {
                offset += Long.BYTES;
                continue;
            }
            offset += first(found);
            if (bytes[offset] == (byte) repeated || isLineBreak(bytes[offset])) {
                return offset;
            }
            offset++;
        }
    }

    public static boolean isLineBreak(byte oneByte) {
        return oneByte == '\n' || oneByte == '\r';
    }
}
