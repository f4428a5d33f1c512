package io.weft.expression;

import static java.util.Objects.requireNonNull;

import io.weft.expression.function.Argument;
import io.weft.expression.function.Casts;
import io.weft.expression.function.Routine;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Type;
import io.weft.record.Uuids;
import io.weft.record.Values;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;

/** A compiled subexpression, and the position at which its text starts. */
record Operand(Expression expression, int offset) {
    Type type() {
        return expression.type();
    }

    Argument argument() {
        return expression instanceof Constant constant
                ? new Argument(type(), true, constant.value())
                : Argument.of(type());
    }

    /** Converts the operand to a type that it {@link Argument#fits fits}. */
    Expression as(Type target) {
        Argument argument = argument();
        if (type().equals(target)) {
            return expression;
        } else if (argument.isNull() || argument.isEmptyArray()) {
            return new Constant(target, argument.value());
        }
        // Unlike CAST, this conversion never loses anything: a literal with a time of day is not accepted as a date.
        UnaryOperator<Object> conversion = argument.isQuoted()
                ? text -> Values.convert(text, target)
                : requireNonNull(Casts.between(type(), target));
        return converted("CAST AS " + target, target, Field.Trait.NONE, values -> conversion.apply(values[0]));
    }

    Expression converted(String name, Type target, Field.Trait trait, Routine.Body body) {
        return Calls.fold(
                new Call(name, List.of(expression), new Routine(List.of(type()), target, true, body), trait), offset);
    }

    Expression asCondition(String place) {
        if (!argument().fits(Type.BOOLEAN)) {
            throw new ExpressionException(
                    offset,
                    place + " takes a condition, but this is " + type() + ". Compare it with something"
                            + (expression.trait() == Field.Trait.UNDECLARED
                                    ? ", or declare it BOOLEAN under 'types'."
                                    : "."));
        }
        return as(Type.BOOLEAN);
    }

    /** The operand without the trailing spaces of {@code CHAR(n)}. */
    Operand unpadded() {
        return expression.trait() == Field.Trait.PADDED ? trimmed() : this;
    }

    Operand trimmed() {
        return new Operand(
                converted(
                        "RTRIM",
                        Type.VARCHAR,
                        Field.Trait.NONE,
                        values -> StringUtils.stripEnd((String) values[0], " ")),
                offset);
    }

    /**
     * The operand in the canonical form in which UUIDs are compared. An operand that is not text is returned unchanged.
     */
    Operand asUuid() {
        return type().kind() != Kind.VARCHAR || argument().isNull()
                ? this
                : new Operand(
                        converted(
                                "CANONICAL UUID",
                                Type.VARCHAR,
                                Field.Trait.UUID,
                                values -> Uuids.canonical((String) values[0])),
                        offset);
    }

    void requireOrderable() {
        requireOrderable(List.of());
    }

    /** @param beside what it is compared with, which tells the type that it is likely to have */
    void requireOrderable(List<Operand> beside) {
        if (type().kind().isNested()) {
            throw new ExpressionException(
                    offset, "Values of type " + type() + " have no order. Use one of their parts.");
        } else if (expression.trait() == Field.Trait.UNDECLARED) {
            String name = SyntaxHints.undeclared(expression).orElse("column");
            throw new ExpressionException(
                    offset,
                    "The column '" + name
                            + "' has no declared type, and as text 99 is above 1301. Declare it under 'types', as in types: {"
                            + name + ": " + SyntaxHints.likelyType(beside, "INT")
                            + "}, or as VARCHAR to order it as text.");
        }
    }
}
