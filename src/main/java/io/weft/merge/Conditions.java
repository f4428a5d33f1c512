package io.weft.merge;

import io.weft.expression.Expression;
import io.weft.expression.Junction;
import io.weft.plan.Shared;
import io.weft.record.BadValueException;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Evaluates a condition on a row of which only some fields are known. */
final class Conditions {
    private Conditions() {}

    /**
     * Whether the condition is false whatever the unknown fields hold.
     *
     * @param partIsFalse tells the same of a part that is no AND or OR. A part that fails counts as unknown.
     */
    static boolean isFalse(Expression condition, Predicate<Expression> partIsFalse) {
        Expression plain = condition instanceof Shared shared ? shared.expression() : condition;
        if (plain instanceof Junction junction) {
            Stream<Expression> operands = junction.operands().stream();
            return junction.isAnd()
                    ? operands.anyMatch(operand -> isFalse(operand, partIsFalse))
                    : operands.allMatch(operand -> isFalse(operand, partIsFalse));
        }
        try {
            return partIsFalse.test(plain);
        } catch (BadValueException failure) {
            return false;
        }
    }
}
