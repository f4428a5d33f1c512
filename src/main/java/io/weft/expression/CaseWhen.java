package io.weft.expression;

import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CASE expression. The operands are pairs of a condition and its result, followed by the ELSE result. Only the chosen
 * result is evaluated.
 */
public record CaseWhen(List<Expression> operands, Type type, Field.Trait trait) implements Composite {
    @Override
    public String name() {
        return "CASE";
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        int last = operands.size() - 1;
        for (int i = 0; i < last; i += 2) {
            if (operands.get(i).holds(frame)) {
                return operands.get(i + 1).evaluate(frame);
            }
        }
        return operands.get(last).evaluate(frame);
    }
}
