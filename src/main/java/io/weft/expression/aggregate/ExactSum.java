package io.weft.expression.aggregate;

import io.weft.expression.function.Decimals;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** SUM or AVG of integers and decimals. Only the final sum must fit its type, so the order of rows never matters. */
final class ExactSum implements Accumulator {
    static final RecordType STATE = RecordType.of(new Field("sum", Type.DECIMAL), new Field("count", Type.BIGINT));

    private final boolean average;
    private final Type type;
    private BigDecimal sum = BigDecimal.ZERO;
    private long count;

    ExactSum(boolean average, Type type) {
        this.average = average;
        this.type = type;
    }

    @Override
    public void add(@Nullable Object value) {
        if (value != null) {
            sum = sum.add(Values.decimal((Number) value));
            count++;
        }
    }

    @Override
    public @Nullable Object result() {
        return count == 0
                ? null
                : Values.convert(average ? Decimals.divide(sum, BigDecimal.valueOf(count)) : sum, type);
    }

    @Override
    public Object[] state() {
        return new Object[] {sum, count};
    }

    @Override
    public void merge(Object[] state) {
        sum = sum.add((BigDecimal) state[0]);
        count += (Long) state[1];
    }
}
