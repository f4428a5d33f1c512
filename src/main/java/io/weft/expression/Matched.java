package io.weft.expression;

import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.Set;

/** {@code pipe._matched}, which is never null. */
public record Matched(int slot) implements Expression {
    static final String NAME = "_matched";

    @Override
    public Type type() {
        return Type.BOOLEAN;
    }

    @Override
    public Object evaluate(Frame frame) {
        return frame.matched(slot);
    }

    @Override
    public Set<FieldUse> uses() {
        return Set.of(new FieldUse(slot, FieldUse.PRESENCE));
    }

    @Override
    public String identity() {
        return "$" + slot + "." + NAME;
    }
}
