package io.weft.format.xlsx;

import io.weft.record.BadValueException;
import io.weft.record.Type;
import io.weft.record.Values;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.jspecify.annotations.Nullable;

/** Dates and times as a spreadsheet stores them: in days, exact to the millisecond. */
final class SerialDates {
    private static final LocalDateTime ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();
    private static final LocalDateTime ZERO_1904 = LocalDate.of(1904, 1, 1).atStartOfDay();
    /** Excel counts a 29 February 1900 that never was, so spreadsheets disagree about the days before March. */
    private static final int PHANTOM_DAY = 60;

    private static final int PAST_YEAR_9999 = 2_958_466;
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    private SerialDates() {}

    /**
     * Converts days to a date, a time, a timestamp or an instant, or to text if they are a duration. A time of day that
     * the cell's format hides is kept.
     *
     * @throws BadValueException if the number is no date
     */
    static Object read(double days, NumberFormat.Meaning meaning, boolean from1904) {
        if (!(Math.abs(days) < PAST_YEAR_9999)) {
            throw new BadValueException("the cell has the format of a date, but " + days + " is no date");
        }
        long millis = Math.round(days * DAY_MILLIS);
        if (meaning == NumberFormat.Meaning.DURATION || (meaning == NumberFormat.Meaning.TIME && millis < 0)) {
            String pattern = millis % 1000 == 0 ? "HH:mm:ss" : "HH:mm:ss.SSS";
            return (millis < 0 ? "-" : "") + DurationFormatUtils.formatDuration(Math.abs(millis), pattern);
        } else if (meaning == NumberFormat.Meaning.TIME && millis <= DAY_MILLIS) {
            return LocalTime.MIDNIGHT.plus(Duration.ofMillis(millis));
        }
        LocalDateTime timestamp =
                zero(Math.floorDiv(millis, DAY_MILLIS), from1904).plus(Duration.ofMillis(millis));
        if (meaning == NumberFormat.Meaning.INSTANT) {
            return timestamp.toInstant(ZoneOffset.UTC);
        }
        return meaning == NumberFormat.Meaning.DATE && millis % DAY_MILLIS == 0 ? timestamp.toLocalDate() : timestamp;
    }

    private static LocalDateTime zero(long day, boolean from1904) {
        if (from1904) {
            return ZERO_1904;
        } else if (day == 0 || day == PHANTOM_DAY) {
            throw new BadValueException(
                    "the cell shows " + (day == 0 ? "0 January" : "29 February") + " 1900, which is no date");
        }
        return day > 0 && day < PHANTOM_DAY ? ZERO.plusDays(1) : ZERO;
    }

    /** The value in days, or null if a spreadsheet cannot hold it exactly. */
    static @Nullable Double write(Object value) {
        Duration since = value instanceof LocalTime time
                ? Duration.between(LocalTime.MIDNIGHT, time)
                : Duration.between(ZERO, (LocalDateTime) Values.convert(value, Type.TIMESTAMP));
        boolean inRange =
                value instanceof LocalTime || (since.toDays() > PHANTOM_DAY && since.toDays() < PAST_YEAR_9999);
        return inRange && since.toNanosPart() % 1_000_000 == 0 ? (double) since.toMillis() / DAY_MILLIS : null;
    }
}
