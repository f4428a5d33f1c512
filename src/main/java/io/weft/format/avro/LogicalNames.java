package io.weft.format.avro;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;
import static java.util.Map.entry;

import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names under which Avro, Kafka Connect and Debezium say that a number or a text is a date or a time. */
public final class LogicalNames {
    public static final String CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal";
    public static final String VARIABLE_SCALE_DECIMAL = "io.debezium.data.VariableScaleDecimal";

    private static final Map<String, TimeCount> COUNTED = Map.ofEntries(
            entry("date", new TimeCount(Type.DATE, DAYS)),
            entry("time-millis", new TimeCount(Type.TIME, MILLIS)),
            entry("time-micros", new TimeCount(Type.TIME, MICROS)),
            entry("timestamp-millis", new TimeCount(Type.TIMESTAMPTZ, MILLIS)),
            entry("timestamp-micros", new TimeCount(Type.TIMESTAMPTZ, MICROS)),
            entry("timestamp-nanos", new TimeCount(Type.TIMESTAMPTZ, NANOS)),
            entry("local-timestamp-millis", new TimeCount(Type.TIMESTAMP, MILLIS)),
            entry("local-timestamp-micros", new TimeCount(Type.TIMESTAMP, MICROS)),
            entry("local-timestamp-nanos", new TimeCount(Type.TIMESTAMP, NANOS)),
            entry("org.apache.kafka.connect.data.Date", new TimeCount(Type.DATE, DAYS, true)),
            entry("org.apache.kafka.connect.data.Time", new TimeCount(Type.TIME, MILLIS, true)),
            entry("org.apache.kafka.connect.data.Timestamp", new TimeCount(Type.TIMESTAMPTZ, MILLIS, true)),
            entry("io.debezium.time.Date", new TimeCount(Type.DATE, DAYS, true)),
            entry("io.debezium.time.Time", new TimeCount(Type.TIME, MILLIS, true)),
            entry("io.debezium.time.MicroTime", new TimeCount(Type.TIME, MICROS, true)),
            entry("io.debezium.time.NanoTime", new TimeCount(Type.TIME, NANOS, true)),
            entry("io.debezium.time.Timestamp", new TimeCount(Type.TIMESTAMP, MILLIS, true)),
            entry("io.debezium.time.MicroTimestamp", new TimeCount(Type.TIMESTAMP, MICROS, true)),
            entry("io.debezium.time.NanoTimestamp", new TimeCount(Type.TIMESTAMP, NANOS, true)));

    private static final Map<String, Type> SPELLED = Map.of(
            "io.debezium.time.ZonedTimestamp", Type.TIMESTAMPTZ,
            "io.debezium.time.ZonedTime", Type.TIME,
            "io.debezium.time.IsoTimestamp", Type.TIMESTAMP,
            "io.debezium.time.IsoTime", Type.TIME,
            "io.debezium.time.IsoDate", Type.DATE);

    private LogicalNames() {}

    /** What a number under this name counts, if it is a date or a time. */
    public static @Nullable TimeCount timeCount(@Nullable String name) {
        return name == null ? null : COUNTED.get(name);
    }

    /** What a text under this name spells, if it is a date or a time. */
    public static @Nullable Type spelled(@Nullable String name) {
        return name == null ? null : SPELLED.get(name);
    }

    /** Reads the standard spelling, and also the dates and times of day to which Debezium adds a zone, as UTC. */
    public static Object parseZoned(String text, Type type) {
        if (type.kind() == Kind.DATE && text.endsWith("Z") && !text.contains("T")) {
            LocalDate date = (LocalDate) Texts.parse(text.substring(0, text.length() - 1), type);
            // Going through the count of days recognises the dates that stand for infinity.
            return new TimeCount(Type.DATE, DAYS).toValue(date.toEpochDay());
        } else if (type.kind() == Kind.TIME && (text.endsWith("Z") || text.contains("+") || text.contains("-"))) {
            try {
                return OffsetTime.parse(text)
                        .withOffsetSameInstant(ZoneOffset.UTC)
                        .toLocalTime();
            } catch (DateTimeException cause) {
                throw new BadValueException(BadValueException.quote(text) + " is not a time of day", cause);
            }
        }
        return Texts.parse(text, type);
    }
}
