package io.weft.store;

import io.weft.record.ByteSource;
import java.util.Arrays;
import org.rocksdb.RocksDBException;

/** Entries of a {@link Spool} in key order, with only the last of each key. */
final class SortedChunk {
    /** Past this many equal bytes, keys are compared whole. It bounds the recursion. */
    private static final int DEEPEST = 256;

    private final byte[] bytes;
    private int[] keyStarts = new int[1024];
    private int[] keyEnds = new int[1024];

    /** Four bytes of an entry's key above its index: a plain sort of these is quick, and keeps equal keys in order. */
    private final long[] order;

    interface Visitor {
        void visit(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd) throws RocksDBException;
    }

    SortedChunk(byte[] bytes) {
        this.bytes = bytes;
        int count = 0;
        for (ByteSource source = new ByteSource(bytes); source.hasMore(); count++) {
            if (count == keyStarts.length) {
                keyStarts = Arrays.copyOf(keyStarts, count * 2);
                keyEnds = Arrays.copyOf(keyEnds, count * 2);
            }
            keyStarts[count] = source.skip(source.getCount());
            keyEnds[count] = source.position();
            source.skip(source.getCount());
        }
        order = new long[count];
        Arrays.setAll(order, index -> index);
        sort(0, count, Entries.HEAD);
    }

    void forEach(Visitor visitor) throws RocksDBException {
        for (int i = 0; i < order.length; i++) {
            int entry = (int) order[i];
            if (i + 1 == order.length || compare(entry, (int) order[i + 1]) != 0) {
                ByteSource value = new ByteSource(bytes, keyEnds[entry]);
                int start = value.skip(value.getCount());
                visitor.visit(bytes, keyStarts[entry], keyEnds[entry], start, value.position());
            }
        }
    }

    /** Sorts a range whose keys agree before {@code depth}. No key is a prefix of another, so padding is harmless. */
    private void sort(int from, int to, int depth) {
        if (depth > DEEPEST) {
            long[] sorted = Arrays.stream(order, from, to)
                    .boxed()
                    .sorted((left, right) -> compare(left.intValue(), right.intValue()))
                    .mapToLong(Long::longValue)
                    .toArray();
            System.arraycopy(sorted, 0, order, from, sorted.length);
            return;
        }
        for (int i = from; i < to; i++) {
            int entry = (int) order[i];
            order[i] = ((long) (digits(entry, depth) ^ Integer.MIN_VALUE) << Integer.SIZE) | entry;
        }
        Arrays.sort(order, from, to);
        int next = depth + Integer.BYTES;
        for (int start = from, end; start < to; start = end) {
            end = start + 1;
            while (end < to && order[end] >> Integer.SIZE == order[start] >> Integer.SIZE) {
                end++;
            }
            int first = (int) order[start];
            if (end - start > 1 && keyStarts[first] + next < keyEnds[first]) {
                sort(start, end, next);
            }
        }
    }

    private int digits(int entry, int depth) {
        int digits = 0;
        for (int at = keyStarts[entry] + depth, left = Integer.BYTES; left > 0; at++, left--) {
            digits = (digits << Byte.SIZE) | (at < keyEnds[entry] ? bytes[at] & 0xFF : 0);
        }
        return digits;
    }

    private int compare(int left, int right) {
        return Arrays.compareUnsigned(bytes, keyStarts[left], keyEnds[left], bytes, keyStarts[right], keyEnds[right]);
    }
}
