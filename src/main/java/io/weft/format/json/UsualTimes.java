package io.weft.format.json;

import io.weft.record.Kind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps in the one spelling that nearly all JSON and CSV has, read many times faster than a formatter does. */
public final class UsualTimes {
    private static final String SPELLING = "0000-00-00T00:00:00.000000000";
    private static final int DATE_END = SPELLING.indexOf('T');
    private static final int SECONDS_END = SPELLING.indexOf('.');

    private UsualTimes() {}

    /** Null for any other spelling or kind, and for a day or an hour that does not exist. */
    public static @Nullable Object read(byte[] bytes, int from, int to, Kind kind) {
        int length = to > from && bytes[to - 1] == 'Z' && kind != Kind.DATE ? to - from - 1 : to - from;
        boolean hasTime = length == SECONDS_END || (length > SECONDS_END + 1 && length <= SPELLING.length());
        boolean fits = kind == Kind.DATE
                ? length == DATE_END
                : hasTime && (kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ);
        if (!fits || !isSpelled(bytes, from, length)) {
            return null;
        }
        try {
            LocalDate date =
                    LocalDate.of(digits(bytes, from, 4), digits(bytes, from + 5, 2), digits(bytes, from + 8, 2));
            if (kind == Kind.DATE) {
                return date;
            }
            int nanos = 0;
            for (int index = SECONDS_END + 1; index < SPELLING.length(); index++) {
                nanos = nanos * 10 + (index < length ? bytes[from + index] - '0' : 0);
            }
            LocalDateTime timestamp = date.atTime(
                    digits(bytes, from + 11, 2), digits(bytes, from + 14, 2), digits(bytes, from + 17, 2), nanos);
            return kind == Kind.TIMESTAMP ? timestamp : timestamp.toInstant(ZoneOffset.UTC);
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    private static boolean isSpelled(byte[] bytes, int from, int length) {
        for (int index = 0; index < length; index++) {
            byte found = bytes[from + index];
            char expected = SPELLING.charAt(index);
            if (expected == '0'
                    ? found < '0' || found > '9'
                    : found != expected && !(expected == 'T' && found == ' ')) {
                return false;
            }
        }
        return true;
    }

    private static int digits(byte[] bytes, int from, int count) {
        int number = 0;
        for (int offset = from; offset < from + count; offset++) {
            number = number * 10 + (bytes[offset] - '0');
        }
        return number;
    }
}
