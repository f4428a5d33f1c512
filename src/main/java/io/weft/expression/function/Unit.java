package io.weft.expression.function;

import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalUnit;

/** The lengths of time that can be added, counted and rounded to. */
enum Unit {
    YEAR(ChronoUnit.YEARS),
    QUARTER(IsoFields.QUARTER_YEARS),
    MONTH(ChronoUnit.MONTHS),
    WEEK(ChronoUnit.WEEKS),
    DAY(ChronoUnit.DAYS),
    HOUR(ChronoUnit.HOURS),
    MINUTE(ChronoUnit.MINUTES),
    SECOND(ChronoUnit.SECONDS),
    MILLISECOND(ChronoUnit.MILLIS),
    MICROSECOND(ChronoUnit.MICROS),
    NANOSECOND(ChronoUnit.NANOS);

    static final Parameter<Unit> LENGTH = Parameter.oneOf("unit", Unit.class);

    @SuppressWarnings("ImmutableEnumChecker") // The JDK's units are enums too.
    private final TemporalUnit unit;

    Unit(TemporalUnit unit) {
        this.unit = unit;
    }

    boolean isWholeDays() {
        return unit.isDateBased();
    }

    /** Only seconds may have a fraction. */
    Temporal add(Temporal start, BigDecimal amount) {
        BigDecimal whole = this == SECOND ? amount.setScale(0, RoundingMode.FLOOR) : amount;
        long nanos = (Long) Values.convert(amount.subtract(whole).movePointRight(9), Type.BIGINT);
        return start.plus((Long) Values.convert(whole, Type.BIGINT), unit).plus(nanos, ChronoUnit.NANOS);
    }

    long between(Temporal start, Temporal end) {
        return unit.between(start, end);
    }

    /** Weeks start on Monday. */
    LocalDateTime floor(LocalDateTime moment) {
        LocalDate date = moment.toLocalDate();
        return switch (this) {
            case YEAR -> date.withDayOfYear(1).atStartOfDay();
            case QUARTER -> date.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
            case MONTH -> date.withDayOfMonth(1).atStartOfDay();
            case WEEK -> date.with(DayOfWeek.MONDAY).atStartOfDay();
            default -> moment.truncatedTo(unit);
        };
    }

    LocalDateTime ceiling(LocalDateTime moment) {
        LocalDateTime floor = floor(moment);
        return floor.equals(moment) ? floor : floor.plus(1, unit);
    }
}
