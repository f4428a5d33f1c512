package io.weft.expression.aggregate;

import org.jspecify.annotations.Nullable;

/** The running state of one aggregate over one group. One thread uses it at a time. */
public interface Accumulator {
    void add(@Nullable Object value);

    /** The aggregate of the values so far. More may be added afterwards. */
    @Nullable
    Object result();

    /** A copy of the state, as a row of {@link Aggregator#state}, which can be stored like any other row. */
    Object[] state();

    /** Merges in the {@link #state} of another accumulator of the same aggregator, as if its values were added now. */
    void merge(Object[] state);
}
