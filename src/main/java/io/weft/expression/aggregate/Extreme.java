package io.weft.expression.aggregate;

import io.weft.record.Values;
import org.jspecify.annotations.Nullable;

/** MAX for a sign of 1, MIN for -1. False is below true, so these are BOOL_OR and BOOL_AND as well. */
final class Extreme implements Accumulator {
    private final int sign;
    private @Nullable Object best;

    Extreme(int sign) {
        this.sign = sign;
    }

    @Override
    public void add(@Nullable Object value) {
        if (value != null && (best == null || Integer.signum(Values.compare(value, best)) == sign)) {
            best = value;
        }
    }

    @Override
    public @Nullable Object result() {
        return best;
    }

    @Override
    public Object[] state() {
        return new Object[] {best};
    }

    @Override
    public void merge(Object[] state) {
        add(state[0]);
    }
}
