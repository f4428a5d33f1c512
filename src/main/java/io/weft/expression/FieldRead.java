package io.weft.expression;

import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@code pipe.field}. An output whose fields are all of this kind is built by copying, with no evaluation. */
public record FieldRead(int slot, int index, Field field) implements Expression {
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
        Object[] row = frame.row(slot);
        return row == null ? null : row[index];
    }

    @Override
    public Set<FieldUse> uses() {
        return Set.of(new FieldUse(slot, index));
    }

    @Override
    public String identity() {
        return "$" + slot + "." + index;
    }
}
