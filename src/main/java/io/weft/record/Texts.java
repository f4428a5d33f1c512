package io.weft.record;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The standard spelling of values that are not nested: plain digits, ISO 8601, and Base64 for bytes. */
public final class Texts {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++(\\.\\d*+)?|\\.\\d++)([eE][+-]?\\d{1,9})?");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final int LONGEST_NUMBER = 2 * Type.Decimal.MOST_DIGITS + "-.".length();
    private static final int DATE_LENGTH = "2024-01-31".length();
    private static final DateTimeFormatter DATE_TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .optionalStart()
            .appendPattern("[ ]")
            .appendPattern("[XXXXX][XXXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Texts() {}

    public static String format(Object value) {
        if (value instanceof String text) {
            return text;
        } else if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof Double number) {
            // Before Java 19, toString does not always give the shortest digits: 2e23 is 1.9999999999999998E23.
            return NumberOutput.toString(number, true);
        } else if (value instanceof Float number) {
            return NumberOutput.toString(number, true);
        }
        Infinity infinity = Infinity.of(value);
        if (infinity != null) {
            return infinity.toString();
        } else if (value instanceof LocalDateTime timestamp) {
            return format(timestamp.toLocalDate()) + "T" + format(timestamp.toLocalTime());
        } else if (value instanceof LocalTime time) {
            // toString leaves out seconds that are zero, and otherwise gives 0, 3, 6 or 9 digits of a second.
            return time.getSecond() == 0 && time.getNano() == 0 ? time + ":00" : time.toString();
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value.toString();
    }

    /** The spelling of a value in a key, which is the same for equal numbers: no exponent, and no trailing zeros. */
    public static String formatKey(Object value) {
        boolean isFraction = value instanceof BigDecimal
                || ((value instanceof Double || value instanceof Float)
                        && Double.isFinite(((Number) value).doubleValue()));
        return isFraction ? Values.decimal((Number) value).stripTrailingZeros().toPlainString() : format(value);
    }

    /**
     * Reads the standard spelling exactly. Spaces around anything but text are ignored.
     *
     * @throws BadValueException if the text spells no value of the type
     */
    public static Object parse(String text, Type type) {
        if (type.kind() == Kind.VARCHAR) {
            return text;
        }
        try {
            return parseStripped(text.strip(), type);
        } catch (IllegalArgumentException | DateTimeException cause) {
            throw new BadValueException(BadValueException.quote(text) + " is not a value of type " + type, cause);
        }
    }

    private static Object parseStripped(String text, Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> parseBoolean(text);
            case INT, BIGINT, DECIMAL -> Values.convert(parseNumber(text), type);
            case REAL ->
                NOT_FINITE.contains(text) ? Float.parseFloat(text) : finite(Float.parseFloat(requireNumber(text)));
            case DOUBLE ->
                NOT_FINITE.contains(text) ? Double.parseDouble(text) : finite(Double.parseDouble(requireNumber(text)));
            case VARCHAR -> text;
            case VARBINARY -> Base64.getDecoder().decode(text);
            case INET -> InetText.parse(text);
            case TIME -> LocalTime.parse(text);
            case DATE ->
                text.length() == DATE_LENGTH ? LocalDate.parse(text) : Values.convert(parseDateTime(text), type);
            case TIMESTAMP, TIMESTAMPTZ -> Values.convert(parseDateTime(text), type);
            case ARRAY, MAP, ROW -> throw new IllegalArgumentException("nested");
        };
    }

    private static Boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw new IllegalArgumentException("not a truth value");
        };
    }

    private static Number parseNumber(String text) {
        Long whole = Longs.tryParse(text);
        return whole != null ? whole : new BigDecimal(requireNumber(text));
    }

    private static String requireNumber(String text) {
        if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException("not a number");
        }
        return text;
    }

    private static <T extends Number> T finite(T number) {
        if (Double.isInfinite(number.doubleValue())) {
            throw new IllegalArgumentException("out of range");
        }
        return number;
    }

    private static Object parseDateTime(String text) {
        Infinity infinity = Infinity.parse(text);
        if (infinity != null) {
            return infinity.as(Kind.TIMESTAMP);
        }
        // The date is longer than usual if its year has a sign or more than four digits.
        int dateEnd = text.indexOf('-', 1) + "-01-31".length();
        if (text.length() <= dateEnd) {
            return LocalDate.parse(text);
        }
        String iso =
                text.charAt(dateEnd) == ' ' ? text.substring(0, dateEnd) + 'T' + text.substring(dateEnd + 1) : text;
        TemporalAccessor parsed = DATE_TIME.parse(iso);
        return parsed.query(TemporalQueries.offset()) == null ? LocalDateTime.from(parsed) : Instant.from(parsed);
    }
}
