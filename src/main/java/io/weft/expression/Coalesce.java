package io.weft.expression;

import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first operand that is not null. Those after it are not evaluated. */
public record Coalesce(List<Expression> operands, Type type, Field.Trait trait) implements Composite {
    @Override
    public String name() {
        return "COALESCE";
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        for (int i = 0; i < operands.size(); i++) {
            Object value = operands.get(i).evaluate(frame);
            if (value != null) {
                return value;
            }
        }
        return null;
    }
}
