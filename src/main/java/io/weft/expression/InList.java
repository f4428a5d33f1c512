package io.weft.expression;

import io.weft.record.Frame;
import io.weft.record.Type;
import io.weft.record.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The IN operator, which looks for its first operand among the others. Constants are kept in a sorted set, so a long
 * list stays quick.
 */
public final class InList implements Composite {
    private final List<Expression> operands;
    private final Set<Object> constants = new TreeSet<>(Values::compare);
    private final List<Expression> others = new ArrayList<>();

    InList(List<Expression> operands) {
        this.operands = operands;
        for (Expression candidate : operands.subList(1, operands.size())) {
            if (candidate instanceof Constant constant && constant.value() != null) {
                constants.add(constant.value());
            } else {
                others.add(candidate);
            }
        }
    }

    @Override
    public String name() {
        return "IN";
    }

    @Override
    public List<Expression> operands() {
        return operands;
    }

    @Override
    public Type type() {
        return Type.BOOLEAN;
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        Object value = operands.get(0).evaluate(frame);
        if (value == null) {
            return null;
        } else if (constants.contains(value)) {
            return true;
        }
        boolean unknown = false;
        for (Expression other : others) {
            Object candidate = other.evaluate(frame);
            if (candidate == null) {
                unknown = true;
            } else if (Values.compare(value, candidate) == 0) {
                return true;
            }
        }
        return unknown ? null : false;
    }
}
