package io.weft.expression;

import io.weft.expression.function.Decimals;
import io.weft.record.BadValueException;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import org.apache.calcite.sql.SqlBinaryStringLiteral;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.util.BitString;

/** Gives literals their types. Every numeric literal is exact, even one with an exponent. */
final class Literals {
    private Literals() {}

    static Constant of(SqlLiteral literal, int offset) {
        try {
            return read(literal, offset);
        } catch (BadValueException failure) {
            throw new ExpressionException(offset, failure.getMessage() + ".");
        }
    }

    private static Constant read(SqlLiteral literal, int offset) {
        if (literal instanceof SqlNumericLiteral) {
            return number(literal.getValueAs(BigDecimal.class));
        } else if (literal instanceof SqlCharStringLiteral) {
            return new Constant(Type.VARCHAR, literal.getValueAs(String.class));
        } else if (literal instanceof SqlBinaryStringLiteral
                && literal.getValueAs(BitString.class).getBitCount() % Byte.SIZE == 0) {
            return new Constant(Type.VARBINARY, literal.getValueAs(byte[].class));
        } else if (literal instanceof SqlUnknownLiteral tagged && !tagged.tag.startsWith("TIME WITH")) {
            Type type = SqlTypes.field("literal", tagged.tag).type();
            return new Constant(type, Texts.parse(tagged.getValue(), type));
        }
        return switch (literal.getTypeName()) {
            case NULL -> Constant.NULL;
            case BOOLEAN -> new Constant(Type.BOOLEAN, literal.getValue());
            case BINARY -> throw new ExpressionException(offset, "Write two hexadecimal digits for each byte.");
            case UNKNOWN ->
                throw new ExpressionException(
                        offset, "A time has no zone. Write TIME '12:00:00', or use a TIMESTAMPTZ.");
            default -> throw Intervals.alone(offset);
        };
    }

    private static Constant number(BigDecimal written) {
        BigDecimal value = (BigDecimal) Values.convert(written, Type.DECIMAL);
        int bits = value.unscaledValue().bitLength();
        if (written.scale() != 0 || bits >= Long.SIZE) {
            return new Constant(Decimals.type(value.precision() - value.scale(), value.scale()), value);
        }
        return bits < Integer.SIZE
                ? new Constant(Type.INT, value.intValue())
                : new Constant(Type.BIGINT, value.longValue());
    }
}
