package io.weft.expression;

import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * AND or OR. The operands are evaluated from left to right until the result is known, so one can guard the next against
 * an error.
 */
public record Junction(boolean isAnd, List<Expression> operands) implements Composite {
    @Override
    public String name() {
        return isAnd ? "AND" : "OR";
    }

    @Override
    public Type type() {
        return Type.BOOLEAN;
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        boolean unknown = false;
        for (int i = 0; i < operands.size(); i++) {
            Object value = operands.get(i).evaluate(frame);
            if (value == null) {
                unknown = true;
            } else if ((Boolean) value != isAnd) {
                return value;
            }
        }
        return unknown ? null : isAnd;
    }

    @Override
    public List<Expression> conjuncts() {
        return isAnd ? operands : List.of(this);
    }
}
