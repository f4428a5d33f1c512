package io.weft.plan;

import static java.util.Objects.requireNonNull;

import io.weft.expression.Composite;
import io.weft.expression.Expression;
import io.weft.expression.FieldUse;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A key or an aggregate, read from a finished group. It reads nothing of any record. */
record GroupValue(int index, Type type, Field.Trait trait) implements Expression {
    @Override
    public @Nullable Object evaluate(Frame frame) {
        return requireNonNull(frame.row(0))[index];
    }

    @Override
    public Set<FieldUse> uses() {
        return Set.of();
    }

    @Override
    public String identity() {
        return "GROUP " + index;
    }

    /**
     * A group's only key, as the text of a Kafka key. Null gets a text too, since records with no Kafka key are spread
     * over the partitions, and that group's updates would lose their order.
     */
    record AsText(Expression key) implements Composite {
        private static final String FOR_NULL = "\0";

        @Override
        public String name() {
            return "KEY TEXT";
        }

        @Override
        public List<Expression> operands() {
            return List.of(key);
        }

        @Override
        public Type type() {
            return Type.VARCHAR;
        }

        @Override
        public Object evaluate(Frame frame) {
            Object value = key.evaluate(frame);
            return value == null ? FOR_NULL : Texts.format(value);
        }
    }
}
