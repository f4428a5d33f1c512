package io.weft.format.json;

import com.google.common.math.IntMath;
import io.weft.record.Kind;
import io.weft.record.Texts;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads and writes dates and timestamps in the ISO 8601 spelling that nearly all data has, much faster than a formatter. */
public final class IsoTimes {
    private static final String SPELLING = "0000-00-00T00:00:00.000000000";
    private static final int DATE_END = SPELLING.indexOf('T');
    private static final int SECONDS_END = SPELLING.indexOf('.');

    private static final int DIGITS_OF_NANOS = 9;
    private static final int LAST_YEAR = 9999;

    static final int LONGEST = SPELLING.length() + "Z".length();

    private IsoTimes() {}

    /**
     * Writes a date or a timestamp as {@link Texts#format} spells it.
     *
     * @return the offset after it, or -1 if its year does not have four digits
     */
    static int write(Object value, byte[] bytes, int from) {
        if (value instanceof LocalDate date) {
            return writeDate(date, bytes, from);
        } else if (value instanceof Instant instant && Math.abs(instant.getEpochSecond()) > Integer.MAX_VALUE * 1000L) {
            // The most distant instants have no LocalDateTime.
            return -1;
        }
        LocalDateTime timestamp = value instanceof Instant instant
                ? LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC)
                : (LocalDateTime) value;
        if (writeDate(timestamp.toLocalDate(), bytes, from) < 0) {
            return -1;
        }
        LocalTime time = timestamp.toLocalTime();
        int end = writePart('T', time.getHour(), 2, bytes, from + DATE_END);
        end = writePart(':', time.getMinute(), 2, bytes, end);
        end = writePart(':', time.getSecond(), 2, bytes, end);
        int nanos = time.getNano();
        if (nanos % 1000 != 0) {
            end = writePart('.', nanos, 9, bytes, end);
        } else if (nanos % 1_000_000 != 0) {
            end = writePart('.', nanos / 1000, 6, bytes, end);
        } else if (nanos != 0) {
            end = writePart('.', nanos / 1_000_000, 3, bytes, end);
        }
        return value instanceof Instant ? writePart('Z', 0, 0, bytes, end) : end;
    }

    private static int writeDate(LocalDate date, byte[] bytes, int from) {
        int year = date.getYear();
        if (year < 0 || year > LAST_YEAR) {
            return -1;
        }
        int end = writePart((char) ('0' + year / 1000), year, 3, bytes, from);
        end = writePart('-', date.getMonthValue(), 2, bytes, end);
        return writePart('-', date.getDayOfMonth(), 2, bytes, end);
    }

    /** Writes one character and then the last digits of a number, and returns the offset after them. */
    private static int writePart(char first, int number, int digits, byte[] bytes, int from) {
        bytes[from] = (byte) first;
        int rest = number;
        for (int offset = from + digits; offset > from; offset--) {
            bytes[offset] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        return from + digits + 1;
    }

    /** Null for any other spelling or kind, and for a day or an hour that does not exist. */
    public static @Nullable Object read(byte[] bytes, int from, int to, Kind kind) {
        int length = to > from && bytes[to - 1] == 'Z' && kind != Kind.DATE ? to - from - 1 : to - from;
        boolean hasTime = length == SECONDS_END || (length > SECONDS_END + 1 && length <= SPELLING.length());
        boolean fits = kind == Kind.DATE
                ? length == DATE_END
                : hasTime && (kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ);
        if (!fits || bytes[from + 4] != '-' || bytes[from + 7] != '-') {
            return null;
        }
        try {
            LocalDate date =
                    LocalDate.of(digits(bytes, from, 4), digits(bytes, from + 5, 2), digits(bytes, from + 8, 2));
            if (kind == Kind.DATE) {
                return date;
            } else if (!hasTimeMarks(bytes, from, length)) {
                return null;
            }
            int fraction = Math.max(0, length - SECONDS_END - 1);
            int parts = digits(bytes, from + SECONDS_END + 1, fraction);
            int nanos = parts < 0 ? parts : parts * IntMath.pow(10, DIGITS_OF_NANOS - fraction);
            LocalTime time = LocalTime.of(
                    digits(bytes, from + 11, 2), digits(bytes, from + 14, 2), digits(bytes, from + 17, 2), nanos);
            return kind == Kind.TIMESTAMP
                    ? LocalDateTime.of(date, time)
                    : Instant.ofEpochSecond(date.toEpochSecond(time, ZoneOffset.UTC), nanos);
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    private static boolean hasTimeMarks(byte[] bytes, int from, int length) {
        return (bytes[from + DATE_END] == 'T' || bytes[from + DATE_END] == ' ')
                && bytes[from + 13] == ':'
                && bytes[from + 16] == ':'
                && (length == SECONDS_END || bytes[from + SECONDS_END] == '.');
    }

    /** If a byte is not a digit, the result is a number that is out of range for every part of a date or a time. */
    private static int digits(byte[] bytes, int from, int count) {
        int number = 0;
        for (int offset = from; offset < from + count; offset++) {
            int digit = bytes[offset] - '0';
            if (digit < 0 || digit > 9) {
                return Integer.MIN_VALUE;
            }
            number = number * 10 + digit;
        }
        return number;
    }
}
