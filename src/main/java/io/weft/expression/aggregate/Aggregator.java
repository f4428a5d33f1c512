package io.weft.expression.aggregate;

import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.function.Supplier;

/**
 * An aggregate function, resolved for one type of argument.
 *
 * @param name with all that sets it apart from other uses of the function, such as DISTINCT or a separator
 * @param parameter the type that the values must be converted to first
 */
public record Aggregator(String name, Type parameter, Type result, RecordType state, Supplier<Accumulator> factory) {
    /** The same aggregate, over each value once. */
    public Aggregator distinct() {
        return new Aggregator(
                name + " DISTINCT", parameter, result, Collected.stateOf(parameter), () -> new Distinct(factory.get()));
    }
}
