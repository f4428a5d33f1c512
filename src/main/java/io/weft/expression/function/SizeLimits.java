package io.weft.expression.function;

import io.weft.record.BadValueException;
import io.weft.record.Texts;
import java.util.List;

/** Limits on the size of what one call may build. They are checked before the memory is allocated. */
public final class SizeLimits {
    public static final int MOST_CHARACTERS = 16_000_000;
    public static final int MOST_ELEMENTS = 1_000_000;

    private SizeLimits() {}

    static int characters(long count) {
        if (count > MOST_CHARACTERS) {
            throw new BadValueException("the result would be longer than " + MOST_CHARACTERS + " characters");
        }
        return (int) count;
    }

    static int elements(long count) {
        if (count > MOST_ELEMENTS) {
            throw new BadValueException("the array would have more than " + MOST_ELEMENTS + " elements");
        }
        return (int) count;
    }

    static void append(StringBuilder result, String part) {
        characters((long) result.length() + part.length());
        result.append(part);
    }

    /** Joins values in their standard spelling, and leaves out nulls. */
    public static String join(String separator, List<?> values) {
        StringBuilder result = new StringBuilder();
        String before = "";
        for (Object value : values) {
            if (value != null) {
                append(result.append(before), Texts.format(value));
                before = separator;
            }
        }
        return result.toString();
    }
}
