package io.weft.plan;

import io.weft.expression.Call;
import io.weft.expression.Expression;
import io.weft.expression.Rewriting;
import io.weft.record.Values;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A part of a reference's {@code where} that compares a value of the reference's row with a value of the record, such as
 * {@code rate.since <= payment.day}. It lets an index skip rows by binary search.
 *
 * @param sign 1 if the row's value must be at most the limit, and -1 if it must be at least the limit
 * @param strict whether it must not equal the limit
 */
public record RangeBound(Expression value, Expression limit, int sign, boolean strict) {
    /** The bounds that a row must meet if the condition is to hold. */
    public static Stream<RangeBound> of(Expression condition, int slot) {
        if (!(Rewriting.containmentAsBetween(condition) instanceof Call call)) {
            return Stream.empty();
        }
        List<Expression> operands = call.operands();
        return switch (call.name()) {
            case "<", "<=" ->
                ordered(operands.get(0), operands.get(1), call.name().equals("<"), slot);
            case ">", ">=" ->
                ordered(operands.get(1), operands.get(0), call.name().equals(">"), slot);
            case "BETWEEN" ->
                Stream.concat(
                        ordered(operands.get(1), operands.get(0), false, slot),
                        ordered(operands.get(0), operands.get(2), false, slot));
            default -> Stream.empty();
        };
    }

    private static Stream<RangeBound> ordered(Expression low, Expression high, boolean strict, int slot) {
        if (low.readsOnly(slot) && !reads(high, slot)) {
            return Stream.of(new RangeBound(low, high, 1, strict));
        }
        return high.readsOnly(slot) && !reads(low, slot)
                ? Stream.of(new RangeBound(high, low, -1, strict))
                : Stream.empty();
    }

    private static boolean reads(Expression expression, int slot) {
        return expression.uses().stream().anyMatch(use -> use.slot() == slot);
    }

    /** Null meets no bound. */
    public boolean isMetBy(@Nullable Object rowValue, Object limitValue) {
        if (rowValue == null) {
            return false;
        }
        int order = sign * Integer.signum(Values.compare(rowValue, limitValue));
        return strict ? order < 0 : order <= 0;
    }

    /** Of two values, the one that meets the bound whenever the other does. */
    @Nullable
    public Object likelier(@Nullable Object one, @Nullable Object other) {
        return other == null || isMetBy(one, other) ? one : other;
    }
}
