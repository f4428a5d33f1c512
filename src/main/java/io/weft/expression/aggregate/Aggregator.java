package io.weft.expression.aggregate;

import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.function.Supplier;

/**
 * An aggregate function, resolved for one type of argument.
 *
 * @param name the function's name with everything that changes its result, such as DISTINCT or a separator
 * @param parameter the type that the values must be converted to first
 */
public record Aggregator(String name, Type parameter, Type result, RecordType state, Supplier<Accumulator> factory) {
    /** The DISTINCT form of this aggregate. */
    public Aggregator distinct() {
        return new Aggregator(
                name + " DISTINCT", parameter, result, ArrayAgg.stateOf(parameter), () -> new Distinct(factory.get()));
    }
}
