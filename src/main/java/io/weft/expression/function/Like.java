package io.weft.expression.function;

import io.weft.record.BadValueException;
import java.util.stream.IntStream;

/** A LIKE pattern. Matching never takes longer than the text's length times the pattern's. */
final class Like {
    private static final int ANY_ONE = -1;
    private static final int ANY_RUN = -2;

    private final int[] parts;

    /** A backslash makes the next character stand for itself. */
    Like(String pattern) {
        IntStream.Builder read = IntStream.builder();
        var characters = pattern.codePoints().iterator();
        while (characters.hasNext()) {
            int character = characters.nextInt();
            if (character == '\\' && !characters.hasNext()) {
                throw new BadValueException(
                        "the pattern " + BadValueException.quote(pattern) + " ends with its escape character");
            }
            read.add(
                    switch (character) {
                        case '\\' -> characters.nextInt();
                        case '_' -> ANY_ONE;
                        case '%' -> ANY_RUN;
                        default -> character;
                    });
        }
        parts = read.build().toArray();
    }

    /** Rewrites a pattern of LIKE or SIMILAR TO that has another escape character, or none, to use a backslash. */
    static String withBackslash(String pattern, String escape) {
        if (CodePoints.length(escape) > 1) {
            throw new BadValueException("ESCAPE takes one character, not " + BadValueException.quote(escape));
        }
        StringBuilder result = new StringBuilder();
        boolean escaped = false;
        for (int character : pattern.codePoints().toArray()) {
            boolean escapes = !escaped && escape.indexOf(character) == 0;
            if (escapes || (!escaped && character == '\\')) {
                result.append('\\');
            }
            if (!escapes) {
                result.appendCodePoint(character);
            }
            escaped = escapes;
        }
        return result.toString();
    }

    boolean matches(String text, boolean anyCase) {
        int part = 0;
        int index = 0;
        // On a mismatch only the latest % is retried, because it can match whatever an earlier one could have.
        int retryPart = -1;
        int retryIndex = 0;
        while (index < text.length()) {
            int character = text.codePointAt(index);
            if (part < parts.length && parts[part] == ANY_RUN) {
                retryPart = ++part;
                retryIndex = index;
            } else if (part < parts.length && fits(parts[part], character, anyCase)) {
                part++;
                index += Character.charCount(character);
            } else if (retryPart >= 0) {
                part = retryPart;
                retryIndex += Character.charCount(text.codePointAt(retryIndex));
                index = retryIndex;
            } else {
                return false;
            }
        }
        while (part < parts.length && parts[part] == ANY_RUN) {
            part++;
        }
        return part == parts.length;
    }

    private static boolean fits(int part, int character, boolean anyCase) {
        return part == ANY_ONE
                || part == character
                || (anyCase && Character.toLowerCase(part) == Character.toLowerCase(character));
    }
}
