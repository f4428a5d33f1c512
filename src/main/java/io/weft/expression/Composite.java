package io.weft.expression;

import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** An expression that is made of others, and reads only what they read. */
public interface Composite extends Expression {
    /** The operator or function, in upper case. With the operands it determines the value. */
    String name();

    List<Expression> operands();

    @Override
    default Set<FieldUse> uses() {
        return operands().stream().flatMap(operand -> operand.uses().stream()).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    default String identity() {
        StringJoiner identity = new StringJoiner(", ", name() + "(", ")");
        for (Expression operand : operands()) {
            identity.add(operand.identity());
        }
        return identity.toString();
    }
}
