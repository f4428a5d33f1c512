package io.weft.expression;

import com.google.common.collect.Sets;
import io.weft.record.Frame;
import io.weft.record.Type;
import io.weft.reference.list.Ids;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code XREF_READ('list', oldId)}. */
public record ListRead(String list, Expression oldId) implements Composite {
    static final String NAME = "XREF_READ";

    static ListRead of(List<Operand> operands, int offset) {
        if (operands.size() != 2 || !(operands.get(0).argument().value() instanceof String list)) {
            throw new ExpressionException(
                    offset, "Write " + NAME + "('list', old id), with the list's name in single quotes.");
        } else if (!list.matches(Ids.NAME)) {
            throw new ExpressionException(operands.get(0).offset(), "The name of a list is " + Ids.NAME_RULE + ".");
        }
        Operand id = operands.get(1).unpadded();
        if (!id.argument().isNull() && !Ids.canBe(id.type())) {
            throw new ExpressionException(
                    id.offset(), "An id is text or a number, but this is " + id.type() + ". CAST it AS VARCHAR.");
        }
        return new ListRead(list, id.expression());
    }

    @Override
    public String name() {
        return NAME + " '" + list + "'";
    }

    @Override
    public List<Expression> operands() {
        return List.of(oldId);
    }

    @Override
    public Type type() {
        return Type.VARCHAR;
    }

    @Override
    public Set<FieldUse> uses() {
        return Sets.union(oldId.uses(), Set.of(FieldUse.of(this))).immutableCopy();
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
        Object id = oldId.evaluate(frame);
        return id == null ? null : frame.ids().newId(list, id);
    }
}
