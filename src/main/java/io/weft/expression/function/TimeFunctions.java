package io.weft.expression.function;

import static io.weft.expression.function.Parameter.DATE;
import static io.weft.expression.function.Parameter.EXACT;
import static io.weft.expression.function.Parameter.FLOATING;
import static io.weft.expression.function.Parameter.INSTANT;
import static io.weft.expression.function.Parameter.LOCAL;
import static io.weft.expression.function.Parameter.MOMENT;
import static io.weft.expression.function.Parameter.TEXT;
import static io.weft.expression.function.Parameter.TIME;
import static io.weft.expression.function.Parameter.WHOLE;

import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Type;
import io.weft.record.Values;
import io.weft.support.Suggestions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Functions of dates, times and zones. A TIMESTAMPTZ is read in UTC, never in the machine's zone. */
final class TimeFunctions {
    private static final Parameter<DateTimeField> PART = Parameter.oneOf("part", DateTimeField.class);
    private static final Parameter<ZoneId> ZONE = Parameter.parsed("zone", TimeFunctions::zone);
    private static final Parameter<DateTimeFormatter> WRITTEN = Parameter.parsed("template", TimeTemplate::forWriting);
    private static final Parameter<DateTimeFormatter> READ = Parameter.parsed("template", TimeTemplate::forReading);
    private static final int SECOND_DIGITS = 9;

    private TimeFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        parts(table);
        arithmetic(table);
        building(table);
        zones(table);
        return table;
    }

    private static void parts(FunctionTable table) {
        table.define(
                        (types, arguments) -> arguments.get(0).value() instanceof String part
                                        && PART.reader().apply(part).isInteger()
                                ? Type.INT
                                : Type.DECIMAL,
                        "EXTRACT",
                        "DATE_PART")
                .of(PART, MOMENT, DateTimeField::of)
                .of(PART, TIME, DateTimeField::of);
        for (DateTimeField part : List.of(
                DateTimeField.YEAR,
                DateTimeField.QUARTER,
                DateTimeField.MONTH,
                DateTimeField.WEEK,
                DateTimeField.DAY)) {
            table.define(Type.INT, part.name()).of(MOMENT, part::of);
        }
        table.define(Type.INT, "HOUR").of(MOMENT, DateTimeField.HOUR::of).of(TIME, DateTimeField.HOUR::of);
        table.define(Type.INT, "MINUTE").of(MOMENT, DateTimeField.MINUTE::of).of(TIME, DateTimeField.MINUTE::of);
        table.define(Type.INT, "SECOND").of(MOMENT, LocalDateTime::getSecond).of(TIME, LocalTime::getSecond);
        table.define(Type.INT, "DAYOFYEAR").of(MOMENT, DateTimeField.DOY::of);
        table.define(Type.INT, "DAYOFWEEK")
                .of(MOMENT, moment -> DateTimeField.DOW.of(moment).intValue() + 1);
        table.define(Type.DATE, "DATE").of(MOMENT, LocalDateTime::toLocalDate);
        table.define(Type.DATE, "LAST_DAY")
                .of(MOMENT, moment -> YearMonth.from(moment).atEndOfMonth());
        table.define(Type.VARCHAR, "TO_CHAR")
                .of(MOMENT, WRITTEN, (moment, template) -> template.format(moment.atOffset(ZoneOffset.UTC)))
                .of(TIME, WRITTEN, (time, template) -> template.format(time));
    }

    private static void arithmetic(FunctionTable table) {
        table.define(TimeFunctions::shifted, "TIMESTAMPADD")
                .of(Unit.LENGTH, EXACT, MOMENT, (unit, amount, moment) -> unit.add(moment, amount))
                .of(Unit.LENGTH, EXACT, TIME, (unit, amount, time) -> unit.add(time, amount));
        table.define(Type.BIGINT, "TIMESTAMPDIFF")
                .of(Unit.LENGTH, MOMENT, MOMENT, Unit::between)
                .of(Unit.LENGTH, TIME, TIME, Unit::between);
        table.define(Definition.SAME, "ADD_MONTHS").of(MOMENT, WHOLE, LocalDateTime::plusMonths);
        table.define((types, arguments) -> types.get(1), "DATE_TRUNC")
                .of(Unit.LENGTH, MOMENT, Unit::floor)
                .of(Unit.LENGTH, INSTANT, ZONE, TimeFunctions::floorInZone);
    }

    private static void building(FunctionTable table) {
        table.define(Type.DATE, "MAKE_DATE").of(WHOLE, WHOLE, WHOLE, TimeFunctions::date);
        table.define(Type.TIME, "MAKE_TIME").of(WHOLE, WHOLE, EXACT, TimeFunctions::time);
        table.define(Type.TIMESTAMP, "MAKE_TIMESTAMP")
                .of(DATE, TIME, (date, time) -> date.atTime(time))
                .form(List.of(WHOLE, WHOLE, WHOLE, WHOLE, WHOLE, EXACT), arguments -> values -> {
                    long[] parts = Arrays.stream(values, 0, 5)
                            .mapToLong(WHOLE.reader()::apply)
                            .toArray();
                    return date(parts[0], parts[1], parts[2])
                            .atTime(time(parts[3], parts[4], EXACT.reader().apply(values[5])));
                });
        table.define(Type.DATE, "TO_DATE").of(TEXT, READ, (text, template) -> LocalDate.parse(text.strip(), template));
        table.define(Type.TIMESTAMPTZ, "TO_TIMESTAMP")
                .of(
                        TEXT,
                        READ,
                        (text, template) ->
                                OffsetDateTime.parse(text.strip(), template).toInstant())
                .of(EXACT, TimeFunctions::sinceEpoch)
                .of(FLOATING, seconds -> sinceEpoch(Values.decimal(seconds)));
        table.define(Type.TIMESTAMPTZ, "TIMESTAMP_MILLIS").of(WHOLE, Instant::ofEpochMilli);
        table.define(Type.TIMESTAMPTZ, "TIMESTAMP_MICROS")
                .of(WHOLE, micros -> sinceEpoch(BigDecimal.valueOf(micros, 6)));
        unix(table, "UNIX_SECONDS", 0);
        unix(table, "UNIX_MILLIS", 3);
        unix(table, "UNIX_MICROS", 6);
        table.define(Type.INT, "UNIX_DATE").of(DATE, LocalDate::toEpochDay);
        table.define(Type.DATE, "DATE_FROM_UNIX_DATE").of(WHOLE, LocalDate::ofEpochDay);
    }

    private static void zones(FunctionTable table) {
        table.define(Type.TIMESTAMPTZ, "TIMEZONE")
                .of(ZONE, LOCAL, (zone, local) -> instant(local, zone))
                .returning(Type.TIMESTAMP)
                .of(ZONE, INSTANT, (zone, instant) -> LocalDateTime.ofInstant(instant, zone));
        table.define(Type.TIMESTAMP, "CONVERT_TIMEZONE")
                .of(ZONE, ZONE, LOCAL, (from, to, local) -> LocalDateTime.ofInstant(instant(local, from), to));
    }

    private static void unix(FunctionTable table, String name, int digits) {
        table.define(Type.BIGINT, name)
                .of(MOMENT, moment -> DateTimeField.EPOCH.scaled(moment, digits).setScale(0, RoundingMode.FLOOR));
    }

    /** The result of adding to a DATE is a DATE if the unit is a whole number of days, and otherwise a TIMESTAMP. */
    private static Type shifted(List<Type> types, List<Argument> arguments) {
        boolean wholeDays = arguments.get(0).value() instanceof String unit
                && Unit.LENGTH.reader().apply(unit).isWholeDays();
        return types.get(2).kind() == Kind.DATE && !wholeDays ? Type.TIMESTAMP : types.get(2);
    }

    /** Where clocks go back and a local time occurs twice, this takes the later instant, as PostgreSQL does. */
    private static Instant instant(LocalDateTime local, ZoneId zone) {
        return local.atZone(zone).withLaterOffsetAtOverlap().toInstant();
    }

    private static Instant floorInZone(Unit unit, Instant instant, ZoneId zone) {
        ZonedDateTime there = instant.atZone(zone);
        LocalDateTime floor = unit.floor(there.toLocalDateTime());
        return unit.isWholeDays() ? floor.atZone(zone).toInstant() : floor.toInstant(there.getOffset());
    }

    private static Object sinceEpoch(BigDecimal seconds) {
        return Unit.SECOND.add(Instant.EPOCH, seconds.setScale(SECOND_DIGITS, RoundingMode.HALF_UP));
    }

    private static LocalDate date(long year, long month, long day) {
        if (year < 1) {
            throw new IllegalArgumentException("years count from 1");
        }
        return LocalDate.of(Math.toIntExact(year), Math.toIntExact(month), Math.toIntExact(day));
    }

    private static LocalTime time(long hour, long minute, BigDecimal seconds) {
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        return LocalTime.of(
                Math.toIntExact(hour),
                Math.toIntExact(minute),
                whole.intValueExact(),
                seconds.subtract(whole).movePointRight(SECOND_DIGITS).intValueExact());
    }

    /** Names such as UTC+2 are refused, because Java puts that zone east of Greenwich and PostgreSQL puts it west. */
    private static ZoneId zone(String name) {
        if (name.matches("Z|[+-](0\\d|1[0-7]):[0-5]\\d")) {
            return ZoneOffset.of(name);
        }
        Set<String> known = ZoneId.getAvailableZoneIds();
        return known.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() -> new BadValueException(
                        "there is no time zone " + BadValueException.quote(name) + "; write one like '"
                                + Suggestions.nearest(name, known).orElse("Europe/Paris") + "' or '+02:00'"));
    }
}
