package io.weft.merge.group;

import io.weft.expression.aggregate.Accumulator;
import io.weft.expression.aggregate.Aggregator;
import io.weft.expression.aggregate.Aggregators;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate, as cells of its group. Floating-point values are summed exactly, by their shortest spelling, and
 * rounded once at the end, since any other sum depends on the order of the records.
 */
final class Measure {
    private static final String DISTINCT = " DISTINCT";

    private final Aggregator function;
    private final boolean distinct;
    private final boolean floating;
    private final List<AggregateCell> cells;
    private final int first;

    /** @param first where its cells start among the group's */
    Measure(Aggregator aggregator, int first) {
        String name = aggregator.name().replace(DISTINCT, "");
        Type type = aggregator.parameter();
        this.function = Aggregators.resolve(name, type, "").orElseThrow();
        this.first = first;
        this.floating = type.kind() == Kind.DOUBLE && Set.of("SUM", "AVG").contains(name);
        this.cells = switch (name) {
            case "COUNT" -> List.of(AggregateCell.COUNT);
            // The last two keep the infinities and NaN, which no decimal can.
            case "SUM", "AVG" ->
                floating
                        ? List.of(
                                AggregateCell.TOTAL,
                                AggregateCell.COUNT,
                                new AggregateCell(type, AggregateCell.Rule.MIN),
                                new AggregateCell(type, AggregateCell.Rule.MAX))
                        : List.of(AggregateCell.TOTAL, AggregateCell.COUNT);
            case "MIN", "BOOL_AND" -> List.of(new AggregateCell(type, AggregateCell.Rule.MIN));
            default -> List.of(new AggregateCell(type, AggregateCell.Rule.MAX));
        };
        this.distinct = aggregator.name().endsWith(DISTINCT) && cells.get(0).rule() == AggregateCell.Rule.SUM;
    }

    List<AggregateCell> cells() {
        return cells;
    }

    Type parameter() {
        return function.parameter();
    }

    /** Whether a value may be added only the first time that its group sees it. */
    boolean isDistinct() {
        return distinct;
    }

    void add(Object value, Object[] state) {
        AggregateCell lead = cells.get(0);
        if (lead.equals(AggregateCell.COUNT)) {
            include(0, 1L, state);
        } else if (lead.rule() != AggregateCell.Rule.SUM) {
            include(0, withoutNegativeZero(value), state);
        } else {
            include(1, 1L, state);
            if (floating && !Double.isFinite((Double) value)) {
                include(2, value, state);
                include(3, value, state);
            } else {
                include(0, Values.decimal((Number) value), state);
            }
        }
    }

    /** @throws BadValueException if it does not fit its type */
    @Nullable
    Object result(Object[] state) {
        if (floating && state[first + 1] != null) {
            return floatingResult(state);
        }
        Accumulator accumulator = function.factory().get();
        if (state[first] != null) {
            accumulator.merge(Arrays.copyOfRange(state, first, first + cells.size()));
        }
        return accumulator.result();
    }

    private double floatingResult(Object[] state) {
        if (state[first + 2] instanceof Double least) {
            return least + (Double) state[first + 3];
        }
        BigDecimal sum = (BigDecimal) state[first];
        double result = (function.name().equals("AVG")
                        ? sum.divide(BigDecimal.valueOf((Long) state[first + 1]), MathContext.DECIMAL128)
                        : sum)
                .doubleValue();
        if (Double.isInfinite(result)) {
            throw new BadValueException("the sum is out of range for DOUBLE");
        }
        return result;
    }

    private void include(int cell, Object value, Object[] state) {
        state[first + cell] = cells.get(cell).combine(state[first + cell], value);
    }

    private static Object withoutNegativeZero(Object value) {
        if (value instanceof Double number) {
            return number + 0.0;
        }
        return value instanceof Float number ? (Object) (number + 0.0f) : value;
    }
}
