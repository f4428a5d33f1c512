package io.weft.expression.aggregate;

import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import org.jspecify.annotations.Nullable;

/** SUM or AVG of REAL and DOUBLE values. */
final class FloatingSum implements Accumulator {
    static final RecordType STATE = RecordType.of(new Field("sum", Type.DOUBLE), new Field("count", Type.BIGINT));

    private final boolean average;
    private double sum;
    private long count;

    FloatingSum(boolean average) {
        this.average = average;
    }

    @Override
    public void add(@Nullable Object value) {
        if (value != null) {
            include((Double) value, 1);
        }
    }

    @Override
    public @Nullable Object result() {
        return count == 0 ? null : average ? sum / (double) count : sum;
    }

    @Override
    public Object[] state() {
        return new Object[] {sum, count};
    }

    @Override
    public void merge(Object[] state) {
        include((Double) state[0], (Long) state[1]);
    }

    private void include(double part, long values) {
        if (Double.isInfinite(sum + part) && Double.isFinite(sum) && Double.isFinite(part)) {
            throw new BadValueException("the sum is out of range for DOUBLE");
        }
        sum += part;
        count += values;
    }
}
