package io.weft.expression.function;

import static io.weft.expression.function.Parameter.DATE;
import static io.weft.expression.function.Parameter.EXACT;
import static io.weft.expression.function.Parameter.FLOATING;
import static io.weft.expression.function.Parameter.INTEGER;
import static io.weft.expression.function.Parameter.SPELLED;
import static io.weft.expression.function.Parameter.TEXT;
import static io.weft.expression.function.Parameter.WHOLE;

import com.google.common.primitives.Bytes;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;

/**
 * The arithmetic operators. Integers and decimals stay exact, and one REAL or DOUBLE operand makes the result DOUBLE.
 */
final class Arithmetic {
    /** The result is INT if all the arguments are, and otherwise BIGINT. */
    static final Definition.Result WIDEST_INTEGER =
            (types, arguments) -> types.contains(Type.BIGINT) ? Type.BIGINT : Type.INT;

    private static final Definition.Result SUM = (types, arguments) -> Decimals.holding(types.get(0), types.get(1), 1);

    private Arithmetic() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        table.define(WIDEST_INTEGER, "+")
                .of(INTEGER, INTEGER, Math::addExact)
                .returning(SUM)
                .of(EXACT, EXACT, BigDecimal::add)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, Double::sum)
                .returning(Type.DATE)
                .of(DATE.unquoted(), WHOLE, LocalDate::plusDays)
                .of(WHOLE, DATE.unquoted(), (days, date) -> date.plusDays(days))
                .returning(Definition.SAME)
                .of(EXACT, number -> number)
                .of(FLOATING, number -> number);
        table.define(WIDEST_INTEGER, "-")
                .of(INTEGER, INTEGER, Math::subtractExact)
                .returning(SUM)
                .of(EXACT, EXACT, BigDecimal::subtract)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, (left, right) -> left - right)
                .returning(Type.DATE)
                .of(DATE.unquoted(), WHOLE, LocalDate::minusDays)
                .returning(Type.INT)
                .of(DATE, DATE, (end, start) -> end.toEpochDay() - start.toEpochDay())
                .returning(Definition.SAME)
                .of(EXACT, BigDecimal::negate)
                .of(FLOATING, number -> -number);
        table.define(WIDEST_INTEGER, "*")
                .of(INTEGER, INTEGER, (left, right) -> Math.multiplyExact(left, (long) right))
                .returning((types, arguments) -> Decimals.product(types.get(0), types.get(1)))
                .of(EXACT, EXACT, BigDecimal::multiply)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, (left, right) -> left * right);
        table.define(Type.DECIMAL, "/")
                .of(EXACT, EXACT, Decimals::divide)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, (left, right) -> left / nonZero(right));
        table.define(Type.DECIMAL, "SAFE_DIVIDE")
                .of(EXACT, EXACT, (left, right) -> right.signum() == 0 ? null : Decimals.divide(left, right))
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, (left, right) -> right == 0 ? null : left / right);
        table.define(WIDEST_INTEGER, "%", "MOD")
                .of(INTEGER, INTEGER, (left, right) -> left % nonZero(right))
                .returning((types, arguments) -> Decimals.holding(types.get(0), types.get(1), 0))
                .of(EXACT, EXACT, Arithmetic::remainder)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, (left, right) -> left % nonZero(right));
        table.define(WIDEST_INTEGER, "DIV")
                .of(INTEGER, INTEGER, (left, right) -> right == -1 ? Math.negateExact(left) : left / nonZero(right))
                .returning(Type.DECIMAL)
                .of(EXACT, EXACT, Arithmetic::wholeQuotient);
        table.define(Type.VARCHAR, "||")
                .of(TEXT, SPELLED, Arithmetic::concatenate)
                .of(SPELLED, TEXT, Arithmetic::concatenate)
                .returning(Type.VARBINARY)
                .of(Parameter.BYTES, Parameter.BYTES, (left, right) -> {
                    SizeLimits.characters((long) left.length + right.length);
                    return Bytes.concat(left, right);
                });
        return table;
    }

    private static String concatenate(String left, String right) {
        SizeLimits.characters((long) left.length() + right.length());
        return left.concat(right);
    }

    private static BigDecimal wholeQuotient(BigDecimal dividend, BigDecimal divisor) {
        return dividend.divide(Decimals.nonZero(divisor), 0, RoundingMode.DOWN);
    }

    private static BigDecimal remainder(BigDecimal dividend, BigDecimal divisor) {
        return dividend.subtract(wholeQuotient(dividend, divisor).multiply(divisor));
    }

    private static long nonZero(long divisor) {
        if (divisor == 0) {
            throw Decimals.divisionByZero();
        }
        return divisor;
    }

    private static double nonZero(double divisor) {
        if (divisor == 0) {
            throw Decimals.divisionByZero();
        }
        return divisor;
    }
}
