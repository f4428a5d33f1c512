package io.weft.expression.function;

import com.google.common.math.LongMath;
import java.util.function.IntUnaryOperator;

/** Text counted in code points, from 1, so that nothing splits an emoji. Edge cases follow PostgreSQL. */
final class CodePoints {
    private CodePoints() {}

    static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    /**
     * The position, from 1, of the character at this index of the Java string. The index -1, for "not found", gives 0.
     */
    static int position(String text, int index) {
        return index < 0 ? 0 : text.codePointCount(0, index) + 1;
    }

    /** The index in the Java string after the given number of characters, clamped to the text's length. */
    static int index(String text, long count) {
        return text.offsetByCodePoints(0, (int) Math.max(0, Math.min(count, length(text))));
    }

    static String left(String text, long count) {
        return text.substring(0, index(text, count < 0 ? length(text) + count : count));
    }

    static String right(String text, long count) {
        return text.substring(index(text, count < 0 ? Math.negateExact(count) : length(text) - count));
    }

    static String substring(String text, long start) {
        return text.substring(index(text, Math.max(start, 1) - 1));
    }

    static String substring(String text, long start, long count) {
        if (count < 0) {
            throw new IllegalArgumentException("the length is negative");
        }
        long end = LongMath.saturatedAdd(start, count);
        return substring(left(text, Math.max(end, 1) - 1), start);
    }

    static String overlay(String text, String insert, long start, long count) {
        if (start < 1) {
            throw new IllegalArgumentException("positions count from 1");
        }
        SizeLimits.characters((long) text.length() + insert.length());
        return left(text, start - 1) + insert + substring(text, Math.addExact(start, count));
    }

    static String trim(String text, String characters, boolean leading, boolean trailing) {
        int start = 0;
        int end = text.length();
        while (leading && start < end && characters.indexOf(text.codePointAt(start)) >= 0) {
            start = text.offsetByCodePoints(start, 1);
        }
        while (trailing && start < end && characters.indexOf(text.codePointBefore(end)) >= 0) {
            end = text.offsetByCodePoints(end, -1);
        }
        return text.substring(start, end);
    }

    static String pad(String text, long width, String fill, boolean leading) {
        long missing = Math.max(0, width) - length(text);
        if (missing <= 0 || fill.isEmpty()) {
            return left(text, Math.max(0, width));
        }
        SizeLimits.characters(width);
        String padding = left(repeat(fill, (missing - 1) / length(fill) + 1), missing);
        return leading ? padding + text : text + padding;
    }

    static String repeat(String text, long times) {
        if (times <= 0 || text.isEmpty()) {
            return "";
        }
        SizeLimits.characters(LongMath.saturatedMultiply(times, text.length()));
        return text.repeat((int) times);
    }

    /** Replaces each character; a negative replacement removes it. */
    static String map(String text, IntUnaryOperator replacement) {
        StringBuilder result = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int replaced = replacement.applyAsInt(text.codePointAt(i));
            if (replaced >= 0) {
                result.appendCodePoint(replaced);
            }
        }
        return result.toString();
    }
}
