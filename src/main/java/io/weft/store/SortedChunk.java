package io.weft.store;

import com.google.common.primitives.Longs;
import io.weft.record.ByteSource;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.rocksdb.RocksDBException;

/** Entries of a {@link Spool} in key order, with only the last of each key. */
final class SortedChunk {
    /** Past this many equal bytes, keys are compared whole. It bounds the recursion. */
    private static final int DEEPEST = 256;

    private static final int LEAST_FOR_RADIX = 1024;
    private static final long OVERTAKEN = -1;

    private final byte[] bytes;
    /** Four bytes of an entry's key above its position: a plain sort of these is quick, and keeps equal keys in order. */
    private final long[] order;

    interface Visitor {
        void visit(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd) throws RocksDBException;
    }

    SortedChunk(byte[] bytes) {
        this.bytes = bytes;
        LongStream.Builder positions = LongStream.builder();
        int firstKey = new ByteSource(bytes).skipSized();
        int shared = Integer.MAX_VALUE;
        for (ByteSource source = new ByteSource(bytes); source.hasMore(); source.skipSized()) {
            positions.add(source.position());
            int key = source.skipSized();
            shared = Math.min(shared, source.position() - key);
            while (!Arrays.equals(bytes, firstKey, firstKey + shared, bytes, key, key + shared)) {
                shared--;
            }
        }
        order = positions.build().toArray();
        sort(0, order.length, shared);
    }

    void forEach(Visitor visitor) throws RocksDBException {
        for (long entry : order) {
            if (entry != OVERTAKEN) {
                ByteSource source = new ByteSource(bytes, (int) entry);
                int keyStart = source.skipSized();
                int keyEnd = source.position();
                int valueStart = source.skipSized();
                visitor.visit(bytes, keyStart, keyEnd, valueStart, source.position());
            }
        }
    }

    /** Sorts a range whose keys agree before {@code depth}. No key is a prefix of another, so padding is harmless. */
    private void sort(int from, int to, int depth) {
        if (depth > DEEPEST) {
            sortByWholeKeys(from, to);
            return;
        }
        for (int i = from; i < to; i++) {
            int position = (int) order[i];
            order[i] = ((long) digits(position, depth) << Integer.SIZE) | position;
        }
        sortByDigits(from, to);
        int next = depth + Integer.BYTES;
        for (int start = from, end; start < to; start = end) {
            end = start + 1;
            while (end < to && order[end] >> Integer.SIZE == order[start] >> Integer.SIZE) {
                end++;
            }
            if (end - start > 1) {
                if (next < new ByteSource(bytes, (int) order[start]).getCount()) {
                    sort(start, end, next);
                } else {
                    Arrays.fill(order, start, end - 1, OVERTAKEN);
                }
            }
        }
    }

    /** With the top bit turned, so that signed numbers sort as the bytes do. */
    private int digits(int position, int depth) {
        ByteSource source = new ByteSource(bytes, position);
        int digits = 0;
        for (int at = source.skipSized() + depth, left = Integer.BYTES; left > 0; at++, left--) {
            digits = (digits << Byte.SIZE) | (at < source.position() ? bytes[at] & 0xFF : 0);
        }
        return digits ^ Integer.MIN_VALUE;
    }

    /** The positions already rise, so a radix sort needs a pass only for each byte of the digits. */
    private void sortByDigits(int from, int to) {
        if (to - from < LEAST_FOR_RADIX) {
            Arrays.sort(order, from, to);
            return;
        }
        long[] dealt = new long[to - from];
        for (int shift = Integer.SIZE; shift < Long.SIZE; shift += Byte.SIZE) {
            int[] starts = new int[(1 << Byte.SIZE) + 1];
            for (int i = from; i < to; i++) {
                starts[digit(order[i], shift) + 1]++;
            }
            for (int digit = 1; digit < starts.length; digit++) {
                starts[digit] += starts[digit - 1];
            }
            for (int i = from; i < to; i++) {
                dealt[starts[digit(order[i], shift)]++] = order[i];
            }
            System.arraycopy(dealt, 0, order, from, dealt.length);
        }
    }

    private static int digit(long entry, int shift) {
        return (int) ((entry ^ Long.MIN_VALUE) >>> shift) & 0xFF;
    }

    private void sortByWholeKeys(int from, int to) {
        NavigableMap<byte[], Long> last = new TreeMap<>(Arrays::compareUnsigned);
        for (int i = from; i < to; i++) {
            last.put(new ByteSource(bytes, (int) order[i]).getSized(), order[i]);
        }
        Arrays.fill(order, from, to, OVERTAKEN);
        System.arraycopy(Longs.toArray(last.values()), 0, order, from, last.size());
    }
}
