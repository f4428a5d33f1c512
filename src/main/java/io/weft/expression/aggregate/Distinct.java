package io.weft.expression.aggregate;

import io.weft.record.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Passes each value to another accumulator the first time that it occurs. Numbers are compared by value, so 1.0 equals
 * 1.00.
 */
final class Distinct implements Accumulator {
    private final Set<@Nullable Object> seen = new TreeSet<>(Comparator.nullsLast(Values::compare));
    private final List<@Nullable Object> inOrder = new ArrayList<>();
    private final Accumulator next;

    Distinct(Accumulator next) {
        this.next = next;
    }

    @Override
    public void add(@Nullable Object value) {
        if (seen.add(value)) {
            inOrder.add(value);
            next.add(value);
        }
    }

    @Override
    public @Nullable Object result() {
        return next.result();
    }

    @Override
    public Object[] state() {
        return new Object[] {new ArrayList<>(inOrder)};
    }

    @Override
    public void merge(Object[] state) {
        ((List<?>) state[0]).forEach(this::add);
    }
}
