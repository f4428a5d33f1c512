package io.weft.expression.aggregate;

import io.weft.record.Values;
import org.jspecify.annotations.Nullable;

/** MAX if the sign is 1, and MIN if it is -1. False sorts below true, so these also serve as BOOL_OR and BOOL_AND. */
final class MinMax implements Accumulator {
    private final int sign;
    private @Nullable Object best;

    MinMax(int sign) {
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
