package io.weft.plan;

import com.google.common.collect.Sets;
import io.weft.expression.Expression;
import io.weft.expression.FieldUse;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The expressions for nested output values, which a topology writes as maps under {@code fields}. */
final class Nesting {
    private Nesting() {}

    /** A nested record. */
    static final class Row implements Expression {
        private final RecordType type;
        private final List<Expression> fields;

        Row(Map<String, Expression> fields) {
            this.type = new RecordType(fields.entrySet().stream()
                    .map(field -> new Field(
                            field.getKey(),
                            field.getValue().type(),
                            field.getValue().trait()))
                    .toList());
            this.fields = List.copyOf(fields.values());
        }

        @Override
        public RecordType type() {
            return type;
        }

        @Override
        public Object[] evaluate(Frame frame) {
            return Mapper.evaluateAll(fields, type, frame);
        }

        @Override
        public Set<FieldUse> uses() {
            return fields.stream().flatMap(field -> field.uses().stream()).collect(Collectors.toSet());
        }

        @Override
        public String identity() {
            return type + fields.stream().map(Expression::identity).collect(Collectors.joining(", ", "(", ")"));
        }
    }

    /**
     * An array with a record for each row of a {@code multiple: all} reference. If several are nested, it has one for
     * each row of the innermost.
     */
    record EachRow(List<Integer> groups, Row element) implements Expression {
        @Override
        public Type type() {
            return new Type.ArrayOf(element.type());
        }

        @Override
        public Object evaluate(Frame frame) {
            List<Object> elements = new ArrayList<>();
            frame.forEachMember(groups, member -> elements.add(element.evaluate(member)));
            return elements;
        }

        @Override
        public Set<FieldUse> uses() {
            Set<FieldUse> uses = new HashSet<>(element.uses());
            groups.forEach(slot -> uses.add(new FieldUse(slot, FieldUse.PRESENCE)));
            return uses;
        }

        @Override
        public String identity() {
            return "EACH" + groups + element.identity();
        }
    }

    /** An array with a record for each element of another array. It is null if that array is. */
    record EachElement(Expression array, int slot, Row element) implements Expression {
        @Override
        public Type type() {
            return new Type.ArrayOf(element.type());
        }

        @Override
        public @Nullable Object evaluate(Frame frame) {
            List<?> items = (List<?>) array.evaluate(frame);
            return items == null
                    ? null
                    : items.stream()
                            .map(item -> element.evaluate(frame.with(slot, new Object[] {item})))
                            .toList();
        }

        @Override
        public Set<FieldUse> uses() {
            return Sets.union(array.uses(), element.uses());
        }

        @Override
        public String identity() {
            return "EACH(" + array.identity() + ")" + element.identity();
        }
    }
}
