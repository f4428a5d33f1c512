package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.expression.Expressions;
import io.weft.expression.FieldRead;
import io.weft.expression.Scope;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.topology.FieldSpec;
import io.weft.topology.OutputSpec;
import io.weft.topology.yaml.Node;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans the outputs of one topology, which share the expressions that they have in common. */
final class OutputPlanner {
    private final Compiler compiler;
    private final Catalog catalog;
    private final Scope scope;
    private final Map<String, Shared> shared = new HashMap<>();
    private int slots;

    OutputPlanner(Compiler compiler, Catalog catalog, Scope scope, int slots) {
        this.compiler = compiler;
        this.catalog = catalog;
        this.scope = scope;
        this.slots = slots;
    }

    int slots() {
        return slots;
    }

    int shared() {
        return shared.size();
    }

    Optional<OutputPlan> plan(OutputSpec spec) {
        if (spec.grouping() != null) {
            return new GroupPlanner(compiler, scope, spec, spec.grouping())
                    .plan(this::share, (type, key) -> target(spec, type, key));
        }
        int mistakesBefore = compiler.problems().count();
        Map<String, Expression> own = fields(spec.fields(), scope);
        Map<String, Expression> fields = Copies.merge(spec, own, scope, compiler);
        Expression where = compiler.condition(spec.where(), scope);
        Optional<Expression> key = Optional.ofNullable(spec.key()).flatMap(text -> compiler.compile(text, scope));
        if (compiler.problems().count() > mistakesBefore
                || own.size() < spec.fields().size()
                || fields.isEmpty()) {
            return Optional.empty();
        }
        Nesting.Row record = new Nesting.Row(fields);
        List<Ordering> orderBy = FileOrder.plan(spec, fields, compiler);
        return target(spec, record.type(), key.map(this::share))
                .map(opened -> new OutputPlan(
                        spec,
                        opened,
                        record.type(),
                        List.copyOf(fields.values()),
                        where == null ? null : share(where),
                        whyAdvanced(fields, where, key),
                        null,
                        orderBy));
    }

    private Optional<Target> target(OutputSpec spec, RecordType type, Optional<Expression> key) {
        Target target = compiler.problems().attempt(() -> catalog.target(spec.target(), type, key.orElse(null)));
        return Optional.ofNullable(target);
    }

    private static @Nullable String whyAdvanced(
            Map<String, Expression> fields, @Nullable Expression where, Optional<Expression> key) {
        for (Map.Entry<String, Expression> field : fields.entrySet()) {
            if (field.getValue().type().kind().isNested()) {
                return "'" + field.getKey() + "' is nested";
            } else if (!(field.getValue() instanceof FieldRead)) {
                return "'" + field.getKey() + "' is computed";
            }
        }
        if (where != null) {
            return "it has a condition";
        }
        return key.filter(expression -> !(expression instanceof FieldRead)).isPresent() ? "its key is computed" : null;
    }

    private Map<String, Expression> fields(List<FieldSpec> specs, Scope visible) {
        Map<String, Expression> fields = new LinkedHashMap<>();
        // Under _each an expression has a value for each element, so it cannot be kept for the record.
        boolean perRecord = visible.entered().isEmpty() && visible.elements().isEmpty();
        for (FieldSpec spec : specs) {
            Optional<Expression> value = spec instanceof FieldSpec.Value plain
                    ? compiler.compile(plain.expression(), visible)
                    : nested((FieldSpec.Nested) spec, visible);
            value.ifPresent(expression -> fields.put(spec.name(), perRecord ? share(expression) : expression));
        }
        return fields;
    }

    private Optional<Expression> nested(FieldSpec.Nested spec, Scope visible) {
        Node.Scalar each = spec.each();
        if (each == null) {
            return Optional.of(new Nesting.Row(fields(spec.fields(), visible)));
        }
        List<String> path = Expressions.path(each.text()).orElse(List.of());
        Optional<Scope.Pipe> pipe = path.size() == 1 ? visible.pipe(path.get(0)) : Optional.empty();
        if (pipe.isPresent()) {
            List<Integer> groups = pipe.get().groups().stream()
                    .filter(slot -> !visible.entered().contains(slot))
                    .toList();
            if (groups.isEmpty()) {
                compiler.report(
                        each,
                        0,
                        "'" + each.text() + "' has one row here, not a group. Give that reference 'multiple: all'.");
                return Optional.empty();
            }
            return Optional.of(
                    new Nesting.EachRow(groups, new Nesting.Row(fields(spec.fields(), visible.entering(groups)))));
        }
        return compiler.compile(each, visible).flatMap(array -> {
            if (path.isEmpty() || !(array.type() instanceof Type.ArrayOf arrayType)) {
                compiler.report(
                        each,
                        0,
                        "'_each' takes the name of a 'multiple: all' reference or of an array field, but this is "
                                + (path.isEmpty() ? "an expression." : array.type() + "."));
                return Optional.empty();
            }
            Scope.Element element = new Scope.Element(path, slots++, arrayType.element());
            return Optional.of(new Nesting.EachElement(
                    array, element.slot(), new Nesting.Row(fields(spec.fields(), visible.with(element)))));
        });
    }

    private Expression share(Expression expression) {
        return expression instanceof FieldRead
                ? expression
                : shared.computeIfAbsent(expression.identity(), unused -> new Shared(expression, shared.size()));
    }
}
