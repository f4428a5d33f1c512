package io.weft.expression;

import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A field of a nested record, which is null if the record is. */
public record NestedRead(Expression row, int index, Field field) implements Composite {
    @Override
    public String name() {
        return "FIELD " + index;
    }

    @Override
    public List<Expression> operands() {
        return List.of(row);
    }

    @Override
    public Type type() {
        return field.type();
    }

    @Override
    public Field.Trait trait() {
        return field.trait();
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        return row.evaluate(frame) instanceof Object[] values ? values[index] : null;
    }
}
