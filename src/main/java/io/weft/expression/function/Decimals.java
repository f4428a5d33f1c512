package io.weft.expression.function;

import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The types and the rounding of exact arithmetic. */
public final class Decimals {
    /** A result that cannot be exact keeps at least this many places, and this many significant digits. */
    private static final int KEPT_DIGITS = 20;

    private static final int MOST_DIGITS = Type.Decimal.MOST_DIGITS;
    private static final MathContext WORKING = new MathContext(MOST_DIGITS + 2 * KEPT_DIGITS);

    private Decimals() {}

    /** The type with these digits, or the DECIMAL with no fixed precision if that would be too many. */
    public static Type type(int wholeDigits, int scale) {
        int precision = Math.max(1, Math.max(0, wholeDigits) + scale);
        return precision > MOST_DIGITS ? Type.DECIMAL : new Type.Decimal(precision, scale);
    }

    static Type.Decimal of(Type exact) {
        return switch (exact.kind()) {
            case INT -> new Type.Decimal(10, 0);
            case BIGINT -> new Type.Decimal(19, 0);
            default -> (Type.Decimal) exact;
        };
    }

    /** A type that holds every value of both types, and has the given number of spare digits before the point. */
    static Type holding(Type left, Type right, int spare) {
        Type.Decimal first = of(left);
        Type.Decimal second = of(right);
        return first.isFixed() && second.isFixed()
                ? type(Math.max(whole(first), whole(second)) + spare, Math.max(first.scale(), second.scale()))
                : Type.DECIMAL;
    }

    static Type product(Type left, Type right) {
        Type.Decimal first = of(left);
        Type.Decimal second = of(right);
        return first.isFixed() && second.isFixed()
                ? type(whole(first) + whole(second), first.scale() + second.scale())
                : Type.DECIMAL;
    }

    static int whole(Type.Decimal type) {
        return type.precision() - type.scale();
    }

    public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
        int places = Math.max(placesFor(magnitude(dividend) - magnitude(nonZero(divisor))), dividend.scale());
        BigDecimal quotient = dividend.divide(divisor, places, RoundingMode.HALF_UP);
        if (quotient.signum() == 0 && dividend.signum() != 0) {
            throw tooManyDigits();
        }
        BigDecimal shortest = quotient.stripTrailingZeros();
        int least = Math.max(0, dividend.scale() - divisor.scale());
        return shortest.scale() < least ? shortest.setScale(least, RoundingMode.UNNECESSARY) : shortest;
    }

    static BigDecimal power(BigDecimal base, long exponent) {
        BigDecimal power = (exponent < 0 ? nonZero(base) : base).pow(Math.toIntExact(exponent), WORKING);
        if (power.signum() == 0) {
            return BigDecimal.ZERO;
        } else if (Math.abs(magnitude(power)) >= MOST_DIGITS) {
            throw tooManyDigits();
        }
        int places = Math.max(placesFor(magnitude(power)), base.scale());
        return power.scale() > places ? power.setScale(places, RoundingMode.HALF_UP) : power;
    }

    /** Negative places round to tens, hundreds and so on. */
    static BigDecimal round(BigDecimal value, long places, RoundingMode mode) {
        if (places > MOST_DIGITS || places < -MOST_DIGITS) {
            throw tooManyDigits();
        }
        return value.setScale((int) places, mode);
    }

    static BigDecimal nonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw divisionByZero();
        }
        return divisor;
    }

    static BadValueException divisionByZero() {
        return new BadValueException("division by zero");
    }

    private static long magnitude(BigDecimal value) {
        return (long) value.precision() - value.scale();
    }

    private static int placesFor(long magnitude) {
        return (int) Math.min(MOST_DIGITS, Math.max(KEPT_DIGITS, KEPT_DIGITS - magnitude));
    }

    private static BadValueException tooManyDigits() {
        return new BadValueException("the result needs more than " + MOST_DIGITS + " digits");
    }
}
