package io.weft.expression;

import io.weft.expression.function.Argument;
import io.weft.expression.function.JsonFunctions;
import io.weft.expression.function.JsonFunctions.Fallback;
import io.weft.expression.function.Routine;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Builds the node of one call of a SQL/JSON function. Calcite gives the words of its clauses as symbols among its operands. */
final class JsonCalls {
    static final Set<String> NAMES = Set.of("JSON_VALUE", "JSON_QUERY", "JSON_EXISTS", "JSON_OBJECT", "JSON_ARRAY");

    private static final Set<String> GIVING_JSON = Set.of("JSON_QUERY", "JSON_OBJECT", "JSON_ARRAY");
    private static final String FORMAT_JSON = "FORMAT JSON";
    private static final SqlTypes.Sized TEXT = new SqlTypes.Sized(Type.VARCHAR);

    private final Binder binder;
    private final String name;
    private final List<SqlNode> parts;
    private final int offset;
    private final List<Expression> operands = new ArrayList<>();

    /** The clauses are part of the node's name, since two calls that differ in them have different values. */
    private final List<String> clauses = new ArrayList<>();

    JsonCalls(Binder binder, SqlCall call, int offset) {
        this.binder = binder;
        this.name = Binder.nameOf(call);
        this.parts = call.getOperandList().stream().filter(Objects::nonNull).toList();
        this.offset = offset;
    }

    /** A name in double quotes is an ordinary call to Calcite, and has none of the symbols. */
    static boolean isJsonCall(SqlCall call) {
        String name = Binder.nameOf(call);
        return !(call.getOperator() instanceof SqlUnresolvedFunction)
                && (NAMES.contains(name) || name.matches("IS (NOT )?JSON \\w+"));
    }

    Expression bind(ExpressionText source) {
        SqlTypes.Sized type = parts.stream()
                .filter(SqlDataTypeSpec.class::isInstance)
                .map(spec -> source.castType(binder.offset(spec)))
                .findFirst()
                .orElse(TEXT);
        clauses.add(type.toString());
        return switch (name) {
            case "JSON_VALUE" -> value(type);
            case "JSON_QUERY" -> query(type);
            case "JSON_EXISTS" -> exists();
            case "JSON_OBJECT", "JSON_ARRAY" -> construct(name.equals("JSON_OBJECT"));
            default -> isJson();
        };
    }

    private Expression value(SqlTypes.Sized type) {
        if (type.type().kind().isNested()) {
            throw new ExpressionException(
                    offset, "JSON_VALUE gives a plain value. For " + type.type() + ", use JSON_QUERY.");
        }
        List<Argument> arguments = documentAndPath();
        Map<String, Fallback> fallbacks = new HashMap<>();
        // Each clause is NULL, ERROR, or DEFAULT and a value, and then EMPTY or ERROR for the case that it covers.
        int next = parts.size() > 2 && symbol(2).equals("RETURNING") ? 4 : 2;
        while (next < parts.size()) {
            String behavior = symbol(next++);
            Fallback fallback =
                    behavior.equals("DEFAULT") ? byDefault(parts.get(next++), type) : constantOrError(behavior, null);
            String event = symbol(next++);
            if (fallbacks.put(event, fallback) != null) {
                throw new ExpressionException(offset, "JSON_VALUE has ON " + event + " twice. Remove one.");
            }
        }
        Fallback toNull = (values, failure) -> null;
        return call(
                type,
                () -> JsonFunctions.value(
                        arguments,
                        type.type(),
                        type::limit,
                        fallbacks.getOrDefault("EMPTY", toNull),
                        fallbacks.getOrDefault("ERROR", toNull)));
    }

    private Fallback byDefault(SqlNode value, SqlTypes.Sized type) {
        int index = operands.size();
        operands.add(CastBinder.cast(binder.operand(value), type, false));
        return (values, failure) -> values[index];
    }

    private Expression query(SqlTypes.Sized type) {
        if (!type.type().kind().isNested() && type.type().kind() != Kind.VARCHAR) {
            throw new ExpressionException(
                    offset,
                    "JSON_QUERY gives text, an ARRAY, a MAP or a ROW. For " + type.type() + ", use JSON_VALUE.");
        }
        List<Argument> arguments = documentAndPath();
        return call(
                type,
                () -> JsonFunctions.query(
                        arguments,
                        type.type(),
                        type::limit,
                        JsonFunctions.Wrapper.valueOf(symbol(2)),
                        queryFallback(symbol(3), type.type()),
                        queryFallback(symbol(4), type.type())));
    }

    private static Fallback queryFallback(String behavior, Type type) {
        return constantOrError(
                behavior, behavior.startsWith("EMPTY") ? JsonFunctions.empty(behavior.endsWith("ARRAY"), type) : null);
    }

    private Expression exists() {
        List<Argument> arguments = documentAndPath();
        String behavior = parts.size() > 2 ? symbol(2) : "FALSE";
        Fallback onError = constantOrError(behavior, behavior.equals("UNKNOWN") ? null : Boolean.valueOf(behavior));
        return call(new SqlTypes.Sized(Type.BOOLEAN), () -> JsonFunctions.exists(arguments, onError));
    }

    private Expression isJson() {
        addText(parts.get(0));
        Routine.Body test = JsonFunctions.isJson(name.substring(name.lastIndexOf(' ') + 1));
        Boolean expected = !name.startsWith("IS NOT");
        return call(
                new SqlTypes.Sized(Type.BOOLEAN),
                () -> values -> values[0] == null ? null : expected.equals(test.apply(values)));
    }

    private Expression construct(boolean isObject) {
        boolean keepsNulls = symbol(0).equals("NULL_ON_NULL");
        List<Boolean> embedded = new ArrayList<>();
        for (SqlNode part : parts.subList(1, parts.size())) {
            String inner = part instanceof SqlCall call ? Binder.nameOf(call) : "";
            boolean isKey = isObject && embedded.size() % 2 == 0;
            embedded.add(!isKey && (inner.equals(FORMAT_JSON) || GIVING_JSON.contains(inner)));
            if (isKey) {
                addText(part);
            } else if (inner.equals(FORMAT_JSON)) {
                addText(((SqlCall) part).operand(0));
            } else {
                operands.add(binder.operand(part).expression());
            }
        }
        clauses.add(embedded.toString());
        return call(
                TEXT,
                () -> isObject
                        ? JsonFunctions.object(types(), embedded, keepsNulls)
                        : JsonFunctions.array(types(), embedded, keepsNulls));
    }

    private List<Argument> documentAndPath() {
        return List.of(addText(parts.get(0)), addText(parts.get(1)));
    }

    private Argument addText(SqlNode part) {
        Operand operand = binder.operand(part).unpadded();
        if (operand.type().kind() != Kind.VARCHAR) {
            throw new ExpressionException(
                    operand.offset(),
                    name + " takes text here, but this is " + operand.type() + ". "
                            + (operand.type().kind().isNested()
                                    ? "Read its parts with dots and [ ], or declare it VARCHAR under 'types'."
                                    : "CAST converts a value."));
        }
        operands.add(operand.expression());
        return operand.argument();
    }

    private String symbol(int index) {
        if (index < parts.size()
                && parts.get(index) instanceof SqlLiteral literal
                && literal.getTypeName() == SqlTypeName.SYMBOL
                && literal.getValue() instanceof Enum<?> word) {
            clauses.add(word.name());
            return word.name();
        }
        throw Binder.unsupported(offset);
    }

    private static Fallback constantOrError(String behavior, @Nullable Object constant) {
        return (values, failure) -> {
            if (behavior.equals("ERROR")) {
                throw failure;
            }
            return constant;
        };
    }

    private List<Type> types() {
        return operands.stream().map(Expression::type).toList();
    }

    private Expression call(SqlTypes.Sized type, Supplier<Routine.Body> body) {
        try {
            Routine routine = new Routine(types(), type.type(), false, body.get());
            return Calls.fold(new Call(name + clauses, List.copyOf(operands), routine, type.trait()), offset);
        } catch (BadValueException failure) {
            throw Calls.alwaysFails(offset, failure);
        }
    }
}
