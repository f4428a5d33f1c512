package io.weft.format.avro;

import static java.util.Objects.requireNonNull;

import io.weft.record.BadValueException;
import io.weft.record.Infinity;
import io.weft.record.Texts;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Writes single values that are not null, and that have the type of their schema. */
final class ScalarWriters {
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private ScalarWriters() {}

    static BiConsumer<Object, AvroOutput> of(Scalar scalar) {
        int fixedSize = scalar.fixedSize();
        return switch (scalar.form()) {
            case NULL ->
                (value, output) -> {
                    throw new BadValueException("the schema allows only null");
                };
            case BOOLEAN -> (value, output) -> output.writeLittleEndian((Boolean) value ? 1 : 0, 1);
            case INT -> (value, output) -> output.writeLong((Integer) value);
            case LONG -> (value, output) -> output.writeLong((Long) value);
            case FLOAT ->
                (value, output) -> output.writeLittleEndian(Float.floatToRawIntBits((Float) value), Float.BYTES);
            case DOUBLE ->
                (value, output) -> output.writeLittleEndian(Double.doubleToRawLongBits((Double) value), Double.BYTES);
            case STRING -> (value, output) -> output.writeString((String) value);
            case BYTES -> (value, output) -> bytes((byte[]) value, fixedSize, output);
            case ENUM -> (value, output) -> output.writeLong(symbol(scalar, (String) value));
            case TIME_COUNT -> timeCount(requireNonNull(scalar.timeCount()), scalar.isInt());
            case SPELLED -> (value, output) -> output.writeString(spell(value));
            case DECIMAL -> (value, output) -> DecimalBytes.write((BigDecimal) value, fixedSize, output);
            case BIG_DECIMAL -> (value, output) -> bigDecimal((BigDecimal) value, output);
            case VARIABLE_DECIMAL ->
                (value, output) -> {
                    output.writeLong(((BigDecimal) value).scale());
                    DecimalBytes.write((BigDecimal) value, -1, output);
                };
            case UUID -> (value, output) -> uuid((String) value, fixedSize, output);
            case DURATION -> (value, output) -> duration((Object[]) value, output);
        };
    }

    private static void bytes(byte[] bytes, int fixedSize, AvroOutput output) {
        if (fixedSize < 0) {
            output.writeLong(bytes.length);
        } else if (bytes.length != fixedSize) {
            throw new BadValueException(bytes.length + " bytes do not fit a fixed of " + fixedSize);
        }
        output.writeRaw(bytes, 0, bytes.length);
    }

    private static int symbol(Scalar scalar, String text) {
        if (!scalar.schema().hasEnumSymbol(text)) {
            throw new BadValueException(BadValueException.quote(text) + " is not one of the symbols "
                    + scalar.schema().getEnumSymbols());
        }
        return scalar.schema().getEnumOrdinal(text);
    }

    private static BiConsumer<Object, AvroOutput> timeCount(TimeCount timeCount, boolean isInt) {
        return (value, output) -> {
            long count = timeCount.toCount(value);
            if (isInt && count != (int) count) {
                throw new BadValueException(BadValueException.quote(Texts.format(value)) + " does not fit an int");
            }
            output.writeLong(count);
        };
    }

    /** Debezium's texts for dates and times all end in a zone. */
    private static String spell(Object value) {
        boolean needsZone = !(value instanceof BigDecimal || value instanceof Instant) && Infinity.of(value) == null;
        return Texts.format(value) + (needsZone ? "Z" : "");
    }

    private static void bigDecimal(BigDecimal value, AvroOutput output) {
        int start = output.size();
        DecimalBytes.write(value, -1, output);
        output.writeLong(value.scale());
        // The length comes first, and is known only once the rest has been written.
        int length = output.size() - start;
        output.truncate(start);
        output.writeLong(length);
        DecimalBytes.write(value, -1, output);
        output.writeLong(value.scale());
    }

    private static void uuid(String text, int fixedSize, AvroOutput output) {
        if (!UUID_TEXT.matcher(text).matches()) {
            throw new BadValueException(BadValueException.quote(text) + " is not a UUID");
        } else if (fixedSize < 0) {
            output.writeString(text);
        } else {
            bytes(HexFormat.of().parseHex(text.replace("-", "")), fixedSize, output);
        }
    }

    private static void duration(Object[] parts, AvroOutput output) {
        for (Object part : parts) {
            if (!(part instanceof Long count) || count >>> Integer.SIZE != 0) {
                throw new BadValueException(part + " is not a part of a duration, which is from 0 to 4294967295");
            }
            output.writeLittleEndian(count, Integer.BYTES);
        }
    }
}
