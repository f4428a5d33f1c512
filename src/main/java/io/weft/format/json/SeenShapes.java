package io.weft.format.json;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * Lets inference skip the records of a file that can teach it nothing, which is nearly all of them. A record's shape is
 * its text with every string value emptied and every number reduced to its kind. Two valid records of one shape give
 * the same fields and types, and inference ignores invalid ones, so finding a shape needs no parser.
 */
final class SeenShapes {
    private static final int MOST_SHAPES = 1024;
    private static final int LONGEST_RECORD = 16 * 1024;

    private final Set<ByteBuffer> seen = new HashSet<>();
    private final byte[] shape = new byte[LONGEST_RECORD];
    private int length;
    /** The shape that matched last, which is compared first since hashing costs more. */
    private byte[] usual = {};

    /** Whether a record of the same shape has been {@linkplain #addLast added}. */
    boolean contains(byte[] record) {
        length = record.length > LONGEST_RECORD ? 0 : writeShape(record);
        if (length == 0) {
            return false;
        } else if (Arrays.equals(shape, 0, length, usual, 0, usual.length)) {
            return true;
        }
        boolean known = seen.contains(ByteBuffer.wrap(shape, 0, length));
        usual = known ? Arrays.copyOf(shape, length) : usual;
        return known;
    }

    /** Whether {@link #addLast} would keep the shape. */
    boolean hasRoom() {
        return length > 0 && seen.size() < MOST_SHAPES;
    }

    /** Adds the shape of the record that {@link #contains} was last asked about. That record must be valid. */
    void addLast() {
        if (hasRoom()) {
            seen.add(ByteBuffer.wrap(Arrays.copyOf(shape, length)));
        }
    }

    /** Gives the shape's length, which is never more than the record's. */
    private int writeShape(byte[] record) {
        int size = 0;
        for (int start = 0, end; start < record.length; start = end) {
            byte first = record[start];
            end = start + 1;
            if (first == '"') {
                end = endOfString(record, end);
                // Only what follows a value shows for certain that the string is not a key.
                int kept = end < record.length && endsValue(record[end]) ? 1 : end - start;
                System.arraycopy(record, start, shape, size, kept);
                size += kept;
            } else if (isDigit(first)) {
                while (end < record.length && isDigit(record[end])) {
                    end++;
                }
                // More digits may or may not fit a long, so they stay as they are.
                int kept = end - start > JsonScanner.DIGITS_OF_A_LONG ? end - start : 0;
                System.arraycopy(record, start, shape, size, kept);
                size += kept;
                if (kept == 0) {
                    shape[size++] = '0';
                }
            } else {
                shape[size++] = first;
            }
        }
        return size;
    }

    private static int endOfString(byte[] record, int from) {
        int offset = JsonScanner.skipPlainText(record, from, record.length);
        while (offset < record.length) {
            if (record[offset] == '"') {
                return offset + 1;
            }
            offset = JsonScanner.skipPlainText(record, offset + (record[offset] == '\\' ? 2 : 1), record.length);
        }
        return record.length;
    }

    private static boolean endsValue(byte next) {
        return next == ',' || next == '}' || next == ']';
    }

    private static boolean isDigit(byte next) {
        return next >= '0' && next <= '9';
    }
}
