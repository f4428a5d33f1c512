package io.weft.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/**
 * Values as bytes that sort as {@link Values#compare} does, and are equal exactly when the values are. No value's bytes
 * are a prefix of another's, so several in a row sort by the first and then the next. Groups are stored under these
 * bytes, so the layout must not change:
 *
 * <pre>
 * any value           0 for a null that comes first, 2 for one that comes last, else 1 and then:
 * whole numbers       8 bytes with the sign bit flipped; also truth values, days and nanoseconds of the day
 * timestamps          the seconds as above, and 4 bytes of nanoseconds
 * REAL and DOUBLE     a double's 8 bytes with the sign bit flipped, or every bit below zero
 * text and bytes      with 0 written as 0 1, and ended by 0 0
 * decimals            the signum plus 1, 4 bytes of exponent, the digits as text and 0; below zero, all but the first inverted
 * INET                the family, the network, the mask length, and for a block its whole address
 * </pre>
 */
public final class OrderedBytes {
    private static final int PRESENT = 1;
    private static final int INVERTED = 0xFF;

    private OrderedBytes() {}

    /** Ascending, with null last. */
    public static void write(@Nullable Object value, ByteSink sink) {
        write(value, false, false, sink);
    }

    public static void write(@Nullable Object value, boolean descending, boolean nullsFirst, ByteSink sink) {
        if (value == null) {
            sink.put(nullsFirst ? PRESENT - 1 : PRESENT + 1);
            return;
        }
        int start = sink.put(PRESENT).size();
        writePresent(value, sink);
        if (descending) {
            invert(sink, start);
        }
    }

    /** Reads an ascending value. A decimal of no fixed scale comes back without trailing zeros, and -0 as 0. */
    public static @Nullable Object read(ByteSource source, Type type) {
        if (source.get() != PRESENT) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.valueOf(readWhole(source) == 1);
            case INT -> Integer.valueOf((int) readWhole(source));
            case BIGINT -> Long.valueOf(readWhole(source));
            case REAL -> Float.valueOf((float) readFloating(source));
            case DOUBLE -> Double.valueOf(readFloating(source));
            case DECIMAL -> Values.convert(readDecimal(source), type);
            case VARCHAR -> new String(readEscaped(source), UTF_8);
            case VARBINARY -> readEscaped(source);
            case DATE -> LocalDate.ofEpochDay(readWhole(source));
            case TIME -> LocalTime.ofNanoOfDay(readWhole(source));
            case TIMESTAMP, TIMESTAMPTZ ->
                Values.convert(Instant.ofEpochSecond(readWhole(source), source.getFixed(Integer.BYTES)), type);
            case INET -> Inet.read(source);
            case ARRAY, MAP, ROW -> throw new IllegalArgumentException(type + " has no order");
        };
    }

    private static void writePresent(Object value, ByteSink sink) {
        if (value instanceof String text) {
            writeEscaped(text.getBytes(UTF_8), sink);
        } else if (value instanceof Integer || value instanceof Long) {
            writeWhole(((Number) value).longValue(), sink);
        } else if (value instanceof BigDecimal decimal) {
            writeDecimal(decimal.stripTrailingZeros(), sink);
        } else if (value instanceof Number floating) {
            long bits = Double.doubleToLongBits(floating.doubleValue() + 0.0);
            sink.putFixed(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE, Long.BYTES);
        } else if (value instanceof Boolean truth) {
            writeWhole(truth ? 1 : 0, sink);
        } else if (value instanceof LocalDate date) {
            writeWhole(date.toEpochDay(), sink);
        } else if (value instanceof LocalTime time) {
            writeWhole(time.toNanoOfDay(), sink);
        } else if (value instanceof Inet address) {
            address.write(sink);
        } else if (value instanceof byte[] bytes) {
            writeEscaped(bytes, sink);
        } else {
            Instant instant = (Instant) Values.convert(value, Type.TIMESTAMPTZ);
            writeWhole(instant.getEpochSecond(), sink);
            sink.putFixed(instant.getNano(), Integer.BYTES);
        }
    }

    private static void writeWhole(long number, ByteSink sink) {
        sink.putFixed(number ^ Long.MIN_VALUE, Long.BYTES);
    }

    private static long readWhole(ByteSource source) {
        return source.getFixed(Long.BYTES) ^ Long.MIN_VALUE;
    }

    private static double readFloating(ByteSource source) {
        long bits = source.getFixed(Long.BYTES);
        return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
    }

    private static void writeEscaped(byte[] bytes, ByteSink sink) {
        for (byte next : bytes) {
            sink.put(next);
            if (next == 0) {
                sink.put(1);
            }
        }
        sink.put(0).put(0);
    }

    private static byte[] readEscaped(ByteSource source) {
        ByteSink bytes = new ByteSink();
        for (int next = source.get(); next != 0 || source.get() != 0; next = source.get()) {
            bytes.put(next);
        }
        return bytes.toArray();
    }

    private static void writeDecimal(BigDecimal value, ByteSink sink) {
        int start = sink.put(value.signum() + 1).size();
        sink.putFixed((value.precision() - value.scale()) ^ Integer.MIN_VALUE, Integer.BYTES)
                .put(value.unscaledValue().abs().toString().getBytes(UTF_8))
                .put(0);
        if (value.signum() < 0) {
            invert(sink, start);
        }
    }

    private static BigDecimal readDecimal(ByteSource source) {
        boolean negative = source.get() == 0;
        int stored = (int) source.getFixed(Integer.BYTES);
        int exponent = (negative ? ~stored : stored) ^ Integer.MIN_VALUE;
        int mask = negative ? INVERTED : 0;
        StringBuilder digits = new StringBuilder();
        for (int next = source.get() ^ mask; next != 0; next = source.get() ^ mask) {
            digits.append((char) next);
        }
        BigDecimal magnitude = new BigDecimal(new BigInteger(digits.toString()), digits.length() - exponent);
        return negative ? magnitude.negate() : magnitude;
    }

    private static void invert(ByteSink sink, int start) {
        byte[] bytes = sink.buffer();
        for (int i = start; i < sink.size(); i++) {
            bytes[i] = (byte) ~bytes[i];
        }
    }
}
