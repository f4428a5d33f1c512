package io.weft.expression;

import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The current element of an {@code _each} over an array, which it reads from the slot that holds it. */
public record ElementRead(int slot, Type type, Expression array) implements Expression {
    @Override
    public @Nullable Object evaluate(Frame frame) {
        Object[] row = frame.row(slot);
        return row == null ? null : row[0];
    }

    /** The field that the element came from. */
    @Override
    public Set<FieldUse> uses() {
        return array.uses();
    }

    @Override
    public String identity() {
        return "$" + slot + " OF(" + array.identity() + ")";
    }
}
