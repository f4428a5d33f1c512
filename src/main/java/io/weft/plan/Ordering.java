package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.record.Values;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One entry of {@code orderBy}. */
public record Ordering(Expression expression, boolean descending, boolean nullsFirst) {
    public Comparator<@Nullable Object> comparator() {
        Comparator<Object> ascending = Values::compare;
        Comparator<Object> order = descending ? ascending.reversed() : ascending;
        return nullsFirst ? Comparator.nullsFirst(order) : Comparator.nullsLast(order);
    }
}
