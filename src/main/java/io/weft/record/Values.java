package io.weft.record;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Exact conversion and comparison of values that are not nested. */
public final class Values {
    private Values() {}

    /**
     * The same value in another type. Nothing is rounded or cut, except into REAL and DOUBLE from a fraction, which
     * take the nearest value that they have. A timestamp with no zone is taken to be in UTC.
     *
     * @throws BadValueException if the type has no such value
     */
    public static Object convert(Object value, Type type) {
        if (value instanceof String text) {
            return Texts.parse(text, type);
        }
        try {
            Object converted = convertOrNull(value, type);
            if (converted != null) {
                return converted;
            }
        } catch (ArithmeticException | NumberFormatException | DateTimeException cause) {
            throw new BadValueException(doesNotFit(value, type), cause);
        }
        throw new BadValueException(doesNotFit(value, type));
    }

    /** The number by its value; REAL and DOUBLE by their shortest spelling, so that 0.1 is 0.1. */
    public static BigDecimal decimal(Number number) {
        if (number instanceof BigDecimal decimal) {
            return decimal;
        }
        return number instanceof Integer || number instanceof Long
                ? BigDecimal.valueOf(number.longValue())
                : new BigDecimal(Texts.format(number));
    }

    /** Orders two values of one type. Text goes by code point, as UTF-8 bytes do; NaN is above all numbers. */
    @SuppressWarnings("unchecked")
    public static int compare(Object left, Object right) {
        if (left instanceof String text) {
            return compareText(text, (String) right);
        } else if (left instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) right);
        }
        if (left instanceof Double || left instanceof Float) {
            // Adding zero turns -0.0 into 0.0, which it equals.
            return Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
        }
        return ((Comparable<Object>) left).compareTo(right);
    }

    private static int compareText(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    private static @Nullable Object convertOrNull(Object value, Type type) {
        return switch (type.kind()) {
            case VARCHAR ->
                value instanceof Object[] || value instanceof List || value instanceof Map ? null : Texts.format(value);
            case BOOLEAN -> value instanceof Boolean ? value : null;
            case VARBINARY -> value instanceof byte[] ? value : null;
            case TIME -> value instanceof LocalTime ? value : null;
            case INET -> value instanceof Inet ? value : null;
            case INT -> value instanceof Number number ? Integer.valueOf(Math.toIntExact(whole(number))) : null;
            case BIGINT -> value instanceof Number number ? Long.valueOf(whole(number)) : null;
            case DECIMAL -> value instanceof Number number ? fit(decimal(number), (Type.Decimal) type) : null;
            case REAL -> value instanceof Number number ? floating(number, number.floatValue()) : null;
            case DOUBLE -> value instanceof Number number ? floating(number, widen(number)) : null;
            case DATE, TIMESTAMP, TIMESTAMPTZ -> temporal(value, type.kind());
            case ARRAY, MAP, ROW -> null;
        };
    }

    private static double widen(Number number) {
        return number instanceof Float ? Double.parseDouble(Texts.format(number)) : number.doubleValue();
    }

    private static long whole(Number number) {
        return number instanceof Integer || number instanceof Long
                ? number.longValue()
                : bounded(decimal(number)).longValueExact();
    }

    private static @Nullable Number floating(Number from, Number to) {
        boolean overflows = Double.isInfinite(to.doubleValue())
                && (from instanceof BigDecimal || Double.isFinite(from.doubleValue()));
        boolean losesUnits = (from instanceof Integer || from instanceof Long)
                && new BigDecimal(to.doubleValue()).compareTo(decimal(from)) != 0;
        return overflows || losesUnits ? null : to;
    }

    private static @Nullable BigDecimal fit(BigDecimal value, Type.Decimal type) {
        if (!type.isFixed()) {
            return bounded(value).scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
        }
        BigDecimal scaled = bounded(value).setScale(type.scale(), RoundingMode.UNNECESSARY);
        return scaled.precision() <= type.precision() ? scaled : null;
    }

    /**
     * Refuses a number with too many digits, because rescaling one such as 1e999999999 would take minutes and
     * gigabytes.
     */
    private static BigDecimal bounded(BigDecimal value) {
        if (value.scale() > Type.Decimal.MOST_DIGITS
                || (long) value.precision() - value.scale() > Type.Decimal.MOST_DIGITS) {
            throw new ArithmeticException("too many digits");
        }
        return value;
    }

    private static @Nullable Object temporal(Object value, Kind kind) {
        Infinity infinity = Infinity.of(value);
        if (infinity != null) {
            return infinity.as(kind);
        }
        LocalDateTime timestamp;
        if (value instanceof LocalDate date) {
            timestamp = date.atStartOfDay();
        } else if (value instanceof LocalDateTime local) {
            timestamp = local;
        } else if (value instanceof Instant instant) {
            timestamp = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        } else {
            return null;
        }
        if (kind == Kind.DATE) {
            return timestamp.toLocalTime().equals(LocalTime.MIDNIGHT) ? timestamp.toLocalDate() : null;
        }
        return kind == Kind.TIMESTAMP ? timestamp : timestamp.toInstant(ZoneOffset.UTC);
    }

    private static String doesNotFit(Object value, Type type) {
        boolean nested = value instanceof Object[] || value instanceof List || value instanceof Map;
        String spelled = value instanceof BigDecimal ? value.toString() : Texts.format(value);
        return (nested ? "a nested value" : BadValueException.quote(spelled)) + " does not fit type " + type
                + " exactly";
    }
}
