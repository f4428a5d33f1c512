package io.weft.format.avro;

import static java.util.Objects.requireNonNull;

import io.weft.record.Type;
import io.weft.record.Values;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Reads single values into the type that their own schema gives them. */
final class ScalarReaders {
    private ScalarReaders() {}

    static ValueReader of(Scalar scalar) {
        int fixedSize = scalar.fixedSize();
        return switch (scalar.form()) {
            case NULL -> input -> null;
            case BOOLEAN -> AvroInput::readBoolean;
            case INT -> AvroInput::readInt;
            case LONG -> AvroInput::readLong;
            case FLOAT -> AvroInput::readFloat;
            case DOUBLE -> AvroInput::readDouble;
            case STRING -> AvroInput::readString;
            case BYTES -> input -> input.readBytes(fixedSize < 0 ? input.readLength() : fixedSize);
            case ENUM -> {
                String[] symbols = scalar.schema().getEnumSymbols().toArray(String[]::new);
                yield input -> symbols[input.readIndex(symbols.length)];
            }
            case TIME_COUNT -> {
                TimeCount timeCount = requireNonNull(scalar.timeCount());
                yield scalar.isInt()
                        ? input -> timeCount.toValue(input.readInt())
                        : input -> timeCount.toValue(input.readLong());
            }
            case SPELLED -> input -> LogicalNames.parseZoned(input.readString(), scalar.type());
            case DECIMAL -> {
                Type.Decimal type = (Type.Decimal) scalar.type();
                yield input -> DecimalBytes.read(input, type, fixedSize);
            }
            case BIG_DECIMAL -> ScalarReaders::bigDecimal;
            case VARIABLE_DECIMAL ->
                input -> {
                    int scale = input.readInt();
                    return scaled(input.readBytes(input.readLength()), scale);
                };
            case UUID -> fixedSize < 0 ? AvroInput::readString : ScalarReaders::uuid;
            case DURATION -> input -> new Object[] {unsigned(input), unsigned(input), unsigned(input)};
        };
    }

    private static Object bigDecimal(AvroInput input) {
        return requireNonNull(AvroInput.readWhole(input.readBytes(input.readLength()), 0, inner -> {
            byte[] unscaled = inner.readBytes(inner.readLength());
            return scaled(unscaled, inner.readInt());
        }));
    }

    private static Object scaled(byte[] unscaled, int scale) {
        return Values.convert(DecimalBytes.read(unscaled, 0, unscaled.length, scale), Type.DECIMAL);
    }

    private static String uuid(AvroInput input) {
        ByteBuffer bytes = ByteBuffer.wrap(input.readBytes(2 * Long.BYTES));
        return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }

    private static long unsigned(AvroInput input) {
        return Integer.toUnsignedLong(input.readFixedInt());
    }
}
