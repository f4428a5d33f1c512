package io.weft.expression;

import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the current element of an {@code _each} over an array from the frame's slot for it. */
public record ElementRead(int slot, Type type, Expression array) implements Expression {
    @Override
    public @Nullable Object evaluate(Frame frame) {
        Object[] row = frame.row(slot);
        return row == null ? null : row[0];
    }

    /** Using an element counts as using the field that holds the array. */
    @Override
    public Set<FieldUse> uses() {
        return array.uses();
    }

    @Override
    public String identity() {
        return "$" + slot + " OF(" + array.identity() + ")";
    }
}
