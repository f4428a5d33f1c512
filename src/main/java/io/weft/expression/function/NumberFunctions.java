package io.weft.expression.function;

import static io.weft.expression.function.Parameter.EXACT;
import static io.weft.expression.function.Parameter.FLOATING;
import static io.weft.expression.function.Parameter.INTEGER;
import static io.weft.expression.function.Parameter.MOMENT;
import static io.weft.expression.function.Parameter.WHOLE;

import com.google.common.math.BigIntegerMath;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Functions of numbers. Those of floating values use {@link StrictMath}, so that every machine gives the same digits. */
final class NumberFunctions {
    /** The factorial of the next number has more digits than a decimal may. */
    private static final int LARGEST_FACTORIAL = 449;

    private NumberFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        rounding(table);
        exact(table);
        powers(table);
        angles(table);
        return table;
    }

    private static void rounding(FunctionTable table) {
        toPlaces(toWhole(table, RoundingMode.HALF_UP, Math::rint, "ROUND"), RoundingMode.HALF_UP);
        toPlaces(toWhole(table, RoundingMode.HALF_EVEN, Math::rint, "ROUND_HALF_EVEN"), RoundingMode.HALF_EVEN);
        toPlaces(
                toWhole(
                        table,
                        RoundingMode.DOWN,
                        number -> number < 0 ? Math.ceil(number) : Math.floor(number),
                        "TRUNC",
                        "TRUNCATE"),
                RoundingMode.DOWN);
        toWhole(table, RoundingMode.FLOOR, Math::floor, "FLOOR")
                .returning(Definition.SAME)
                .of(MOMENT, Unit.LENGTH, (moment, unit) -> unit.floor(moment));
        toWhole(table, RoundingMode.CEILING, Math::ceil, "CEIL", "CEILING")
                .returning(Definition.SAME)
                .of(MOMENT, Unit.LENGTH, (moment, unit) -> unit.ceiling(moment));
    }

    private static void exact(FunctionTable table) {
        table.define(Definition.SAME, "ABS").of(EXACT, number -> number.abs()).of(FLOATING, number -> Math.abs(number));
        table.define(Type.INT, "SIGN")
                .of(EXACT, BigDecimal::signum)
                .returning(Type.DOUBLE)
                .of(FLOATING, number -> Math.signum(number));
        table.define(Type.INT, "SCALE").of(EXACT, BigDecimal::scale);
        table.define(Type.DECIMAL, "TRIM_SCALE").of(EXACT, BigDecimal::stripTrailingZeros);
        table.define(Type.DECIMAL, "FACTORIAL").of(WHOLE, NumberFunctions::factorial);
        table.define(Type.INT, "WIDTH_BUCKET")
                .of(EXACT, EXACT, EXACT, WHOLE, NumberFunctions::bucket)
                .of(
                        FLOATING,
                        FLOATING,
                        FLOATING,
                        WHOLE,
                        (value, low, high, count) ->
                                bucket(Values.decimal(value), Values.decimal(low), Values.decimal(high), count));
        table.define(Arithmetic.WIDEST_INTEGER, "GCD")
                .of(INTEGER, INTEGER, (left, right) -> new BigDecimal(divisor(left, right)));
        table.define(Arithmetic.WIDEST_INTEGER, "LCM").of(INTEGER, INTEGER, NumberFunctions::multiple);
        table.define(Arithmetic.WIDEST_INTEGER, "BITAND").of(INTEGER, INTEGER, (left, right) -> left & right);
        table.define(Arithmetic.WIDEST_INTEGER, "BITOR").of(INTEGER, INTEGER, (left, right) -> left | right);
        table.define(Arithmetic.WIDEST_INTEGER, "BITXOR").of(INTEGER, INTEGER, (left, right) -> left ^ right);
        table.define(Definition.SAME, "BITNOT").of(INTEGER, number -> ~number);
        table.define(Type.BOOLEAN, "IS_NAN").of(FLOATING, number -> number.isNaN());
        table.define(Type.BOOLEAN, "IS_FINITE").of(FLOATING, Double::isFinite);
    }

    private static void powers(FunctionTable table) {
        table.define(Type.DECIMAL, "POWER", "POW")
                .of(EXACT, INTEGER, Decimals::power)
                .returning(Type.DOUBLE)
                .of(FLOATING, FLOATING, StrictMath::pow);
        floating(table, "SQRT", StrictMath::sqrt);
        floating(table, "CBRT", StrictMath::cbrt);
        floating(table, "EXP", StrictMath::exp);
        floating(table, "LN", StrictMath::log);
        floating(table, "LOG10", StrictMath::log10);
        floating(table, "LOG2", number -> logarithm(2, number));
        floating(table, "LOG", StrictMath::log10).of(FLOATING, FLOATING, NumberFunctions::logarithm);
    }

    private static void angles(FunctionTable table) {
        table.define(Type.DOUBLE, "PI").form(List.of(), arguments -> values -> Math.PI);
        floating(table, "DEGREES", StrictMath::toDegrees);
        floating(table, "RADIANS", StrictMath::toRadians);
        floating(table, "SIN", StrictMath::sin);
        floating(table, "COS", StrictMath::cos);
        floating(table, "TAN", StrictMath::tan);
        floating(table, "COT", angle -> 1 / StrictMath.tan(angle));
        floating(table, "ASIN", StrictMath::asin);
        floating(table, "ACOS", StrictMath::acos);
        floating(table, "ATAN", StrictMath::atan);
        floating(table, "SINH", StrictMath::sinh);
        floating(table, "COSH", StrictMath::cosh);
        floating(table, "TANH", StrictMath::tanh);
        table.define(Type.DOUBLE, "ATAN2").of(FLOATING, FLOATING, StrictMath::atan2);
    }

    private static Definition floating(FunctionTable table, String name, DoubleUnaryOperator function) {
        return table.define(Type.DOUBLE, name).of(FLOATING, function::applyAsDouble);
    }

    private static Definition toWhole(
            FunctionTable table, RoundingMode mode, DoubleUnaryOperator floating, String... names) {
        return table.define(
                        (types, arguments) -> Coercion.isWhole(types.get(0)) ? types.get(0) : rounded(types.get(0), 0),
                        names)
                .of(EXACT, number -> number.setScale(0, mode))
                .returning(Type.DOUBLE)
                .of(FLOATING, floating::applyAsDouble);
    }

    private static void toPlaces(Definition definition, RoundingMode mode) {
        definition
                .returning((types, arguments) -> arguments.get(1).value() instanceof Integer places
                        ? rounded(types.get(0), places)
                        : Type.DECIMAL)
                .of(EXACT, WHOLE, (number, places) -> Decimals.round(number, places, mode))
                .returning(Type.DOUBLE)
                .of(
                        FLOATING,
                        WHOLE,
                        (number, places) -> Double.isFinite(number)
                                ? Decimals.round(Values.decimal(number), places, mode)
                                : number);
    }

    /** The type of a rounded number. It has one more digit before the point, because 9.9 rounds to 10. */
    private static Type rounded(Type type, int places) {
        Type.Decimal decimal = Decimals.of(type);
        return decimal.isFixed() && places <= Type.Decimal.MOST_DIGITS
                ? Decimals.type(Decimals.whole(decimal) + 1, Math.max(0, places))
                : Type.DECIMAL;
    }

    /**
     * Dividing two logarithms can just miss a whole number, and FLOOR of the result would then be off by one. This
     * corrects for that.
     */
    private static double logarithm(double base, double number) {
        double quotient = base > 0 ? StrictMath.log(number) / StrictMath.log(base) : Double.NaN;
        return number > 0 && Double.isFinite(quotient) && StrictMath.pow(base, Math.rint(quotient)) == number
                ? Math.rint(quotient)
                : quotient;
    }

    private static BigDecimal factorial(long number) {
        if (number < 0 || number > LARGEST_FACTORIAL) {
            throw new IllegalArgumentException("it takes 0 to " + LARGEST_FACTORIAL);
        }
        return new BigDecimal(BigIntegerMath.factorial((int) number));
    }

    private static BigInteger divisor(long left, long right) {
        return BigInteger.valueOf(left).gcd(BigInteger.valueOf(right));
    }

    private static long multiple(long left, long right) {
        return left == 0 || right == 0
                ? 0
                : Math.absExact(Math.multiplyExact(left / divisor(left, right).longValueExact(), right));
    }

    private static BigDecimal bucket(BigDecimal value, BigDecimal low, BigDecimal high, long count) {
        if (count < 1 || low.compareTo(high) == 0) {
            throw new IllegalArgumentException("it needs two different bounds and at least one bucket");
        }
        BigDecimal buckets = BigDecimal.valueOf(count);
        BigDecimal before = value.subtract(low).multiply(buckets).divide(high.subtract(low), 0, RoundingMode.FLOOR);
        return before.min(buckets).add(BigDecimal.ONE).max(BigDecimal.ZERO);
    }
}
