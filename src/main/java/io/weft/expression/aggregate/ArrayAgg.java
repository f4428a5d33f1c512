package io.weft.expression.aggregate;

import io.weft.expression.function.SizeLimits;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** ARRAY_AGG, which keeps nulls. With a separator it is STRING_AGG, which skips them. */
final class ArrayAgg implements Accumulator {
    private final @Nullable String separator;
    private final List<@Nullable Object> values = new ArrayList<>();

    ArrayAgg(@Nullable String separator) {
        this.separator = separator;
    }

    static RecordType stateOf(Type element) {
        return RecordType.of(new Field("values", new Type.ArrayOf(element)));
    }

    @Override
    public void add(@Nullable Object value) {
        if (value != null || separator == null) {
            values.add(value);
        }
    }

    @Override
    public @Nullable Object result() {
        if (values.isEmpty()) {
            return null;
        }
        return separator == null ? new ArrayList<>(values) : SizeLimits.join(separator, values);
    }

    @Override
    public Object[] state() {
        return new Object[] {new ArrayList<>(values)};
    }

    @Override
    public void merge(Object[] state) {
        values.addAll((List<?>) state[0]);
    }
}
