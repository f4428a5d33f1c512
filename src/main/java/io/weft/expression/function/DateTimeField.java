package io.weft.expression.function;

import io.weft.record.Values;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;

/** What EXTRACT can take from a timestamp or a time. */
enum DateTimeField {
    CENTURY,
    DECADE,
    YEAR,
    ISOYEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    DOY,
    DOW,
    ISODOW,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND,
    MICROSECOND,
    NANOSECOND,
    EPOCH;

    boolean isInteger() {
        return compareTo(SECOND) < 0;
    }

    Number of(TemporalAccessor time) {
        return switch (this) {
            case CENTURY -> Math.floorDiv(time.get(ChronoField.YEAR) + 99, 100);
            case DECADE -> Math.floorDiv(time.get(ChronoField.YEAR), 10);
            case YEAR -> time.get(ChronoField.YEAR);
            case ISOYEAR -> time.get(IsoFields.WEEK_BASED_YEAR);
            case QUARTER -> time.get(IsoFields.QUARTER_OF_YEAR);
            case MONTH -> time.get(ChronoField.MONTH_OF_YEAR);
            case WEEK -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case DAY -> time.get(ChronoField.DAY_OF_MONTH);
            case DOY -> time.get(ChronoField.DAY_OF_YEAR);
            case DOW -> time.get(ChronoField.DAY_OF_WEEK) % 7;
            case ISODOW -> time.get(ChronoField.DAY_OF_WEEK);
            case HOUR -> time.get(ChronoField.HOUR_OF_DAY);
            case MINUTE -> time.get(ChronoField.MINUTE_OF_HOUR);
            case SECOND -> seconds(time.get(ChronoField.SECOND_OF_MINUTE), time);
            case MILLISECOND -> SECOND.scaled(time, 3);
            case MICROSECOND -> SECOND.scaled(time, 6);
            case NANOSECOND -> SECOND.scaled(time, 9);
            case EPOCH ->
                seconds(
                        time instanceof LocalDateTime moment
                                ? moment.toEpochSecond(ZoneOffset.UTC)
                                : time.get(ChronoField.SECOND_OF_DAY),
                        time);
        };
    }

    BigDecimal scaled(TemporalAccessor time, int digits) {
        return Values.decimal(of(time)).movePointRight(digits);
    }

    private static BigDecimal seconds(long whole, TemporalAccessor time) {
        return BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND), 9)
                .add(BigDecimal.valueOf(whole))
                .stripTrailingZeros();
    }
}
