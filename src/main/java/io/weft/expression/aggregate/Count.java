package io.weft.expression.aggregate;

import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import org.jspecify.annotations.Nullable;

/** Counts the values that are not null. */
final class Count implements Accumulator {
    static final RecordType STATE = RecordType.of(new Field("count", Type.BIGINT));

    private long count;

    @Override
    public void add(@Nullable Object value) {
        if (value != null) {
            count++;
        }
    }

    @Override
    public Object result() {
        return count;
    }

    @Override
    public Object[] state() {
        return new Object[] {count};
    }

    @Override
    public void merge(Object[] state) {
        count += (Long) state[0];
    }
}
