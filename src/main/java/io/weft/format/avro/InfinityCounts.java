package io.weft.format.avro;

import io.weft.record.Infinity;
import io.weft.record.Kind;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The counts that Debezium writes for PostgreSQL's {@code infinity} and {@code -infinity}. Most come from the constants
 * of the PostgreSQL JDBC driver, and for dates they have overflowed an int, so that {@code infinity} is negative.
 */
final class InfinityCounts {
    /** The driver's constants. They count milliseconds, but Debezium writes them unchanged in other units too. */
    private static final long POSITIVE_TIMESTAMP = 9_223_372_036_825_200_000L;

    private static final long NEGATIVE_TIMESTAMP = -9_223_372_036_832_400_000L;

    /** The days in an event from the database's log. */
    private static final int POSITIVE_DATE = -2_147_472_692;

    private static final int NEGATIVE_DATE = -2_147_472_691;

    /** No count of days that stands for infinity is nearer to zero. It is more than a million years. */
    private static final long LEAST_DAYS = 600_000_000;

    /** A snapshot has one of two days for each infinity, depending on the connector's time zone. */
    private static final Map<Long, Infinity> DAYS = Map.of(
            (long) POSITIVE_DATE,
            Infinity.POSITIVE,
            (long) NEGATIVE_DATE,
            Infinity.NEGATIVE,
            LocalDate.of(5_877_611, 6, 21).toEpochDay(),
            Infinity.POSITIVE,
            -622_191_234L,
            Infinity.POSITIVE,
            -622_191_233L,
            Infinity.POSITIVE,
            -625_821_272L,
            Infinity.NEGATIVE,
            -625_821_271L,
            Infinity.NEGATIVE);

    private InfinityCounts() {}

    /** The infinity that a count stands for, or null. */
    static @Nullable Infinity of(long count, TimeCount timeCount) {
        if (timeCount.unit() == ChronoUnit.DAYS) {
            return count > -LEAST_DAYS && count < LEAST_DAYS ? null : DAYS.get(count);
        } else if (timeCount.type().kind() == Kind.TIME
                || (timeCount.unit() == ChronoUnit.NANOS && !timeCount.fromConnect())) {
            // In nanoseconds the constants are times in the years 1677 and 2262, which other writers may mean.
            return null;
        }
        // From the log, a column of millisecond precision has the constants divided by 1000.
        boolean isMillis = timeCount.unit() == ChronoUnit.MILLIS;
        if (count == POSITIVE_TIMESTAMP
                || (isMillis && count == POSITIVE_TIMESTAMP / 1000)
                || (timeCount.fromConnect() && count == Long.MAX_VALUE)) {
            return Infinity.POSITIVE;
        }
        return count == NEGATIVE_TIMESTAMP
                        || (isMillis && count == NEGATIVE_TIMESTAMP / 1000)
                        || (timeCount.fromConnect() && count == Long.MIN_VALUE)
                ? Infinity.NEGATIVE
                : null;
    }

    static long countOf(Infinity infinity, ChronoUnit unit) {
        if (unit == ChronoUnit.DAYS) {
            return infinity == Infinity.POSITIVE ? POSITIVE_DATE : NEGATIVE_DATE;
        }
        return infinity == Infinity.POSITIVE ? POSITIVE_TIMESTAMP : NEGATIVE_TIMESTAMP;
    }
}
