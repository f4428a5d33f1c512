package io.weft.expression.function;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The bodies of the SQL/JSON functions. Their clauses make them unlike other calls, so they are in no {@link FunctionTable}.
 * Those that search take the document as their first value and the path as their second.
 */
public final class JsonFunctions {
    private static final Parameter<JsonPath> PATH = Parameter.parsed("path", JsonPath::parse);

    /** What a call gives ON EMPTY or ON ERROR. It may throw the failure instead. */
    public interface Fallback {
        @Nullable
        Object apply(Object[] values, BadValueException failure);
    }

    /** Whether JSON_QUERY puts what it finds in an array. */
    public enum Wrapper {
        WITHOUT_ARRAY,
        WITH_CONDITIONAL_ARRAY,
        WITH_UNCONDITIONAL_ARRAY
    }

    /** Makes the result of a call from the values that its path found, of which there is at least one. */
    private interface Extractor {
        @Nullable
        Object apply(List<JsonNode> found, JsonPath path);
    }

    private JsonFunctions() {}

    /** @param limit applies the length of the type, as in {@code VARCHAR(3)} */
    public static Routine.Body value(
            List<Argument> arguments, Type type, UnaryOperator<Object> limit, Fallback onEmpty, Fallback onError) {
        return search(arguments, onEmpty, onError, (found, path) -> {
            if (found.size() > 1 || found.get(0).isContainerNode()) {
                throw failure(path, "finds an object, an array or several values, which JSON_QUERY reads");
            }
            return convert(found.get(0), type, limit);
        });
    }

    /** As in Flink, a path that asks for several values gives an array even with no wrapper. */
    public static Routine.Body query(
            List<Argument> arguments,
            Type type,
            UnaryOperator<Object> limit,
            Wrapper wrapper,
            Fallback onEmpty,
            Fallback onError) {
        return search(arguments, onEmpty, onError, (found, path) -> {
            boolean isOneContainer = found.size() == 1 && found.get(0).isContainerNode();
            boolean wraps = switch (wrapper) {
                case WITHOUT_ARRAY -> path.isPlural();
                case WITH_CONDITIONAL_ARRAY -> !isOneContainer;
                case WITH_UNCONDITIONAL_ARRAY -> true;
            };
            if (!wraps && !isOneContainer && !(found.size() == 1 && found.get(0).isNull())) {
                throw failure(path, "does not find one object or array. Use JSON_VALUE, or add WITH ARRAY WRAPPER");
            }
            return convert(wraps ? JsonTrees.NODES.arrayNode().addAll(found) : found.get(0), type, limit);
        });
    }

    public static Routine.Body exists(List<Argument> arguments, Fallback onError) {
        return search(arguments, (values, failure) -> false, onError, (found, path) -> true);
    }

    /** @param shape VALUE, OBJECT, ARRAY or SCALAR */
    public static Routine.Body isJson(String shape) {
        Predicate<JsonNode> test = switch (shape) {
            case "OBJECT" -> JsonNode::isObject;
            case "ARRAY" -> JsonNode::isArray;
            case "SCALAR" -> JsonNode::isValueNode;
            default -> node -> true;
        };
        return values -> {
            JsonNode root = JsonTrees.parse((String) values[0]);
            return root != null && test.test(root);
        };
    }

    /** @param embedded for each value, whether it is JSON text that goes in as it is, and not as a string */
    public static Routine.Body array(List<Type> types, List<Boolean> embedded, boolean keepsNulls) {
        return values -> {
            ArrayNode array = JsonTrees.NODES.arrayNode();
            for (int index = 0; index < values.length; index++) {
                if (keepsNulls || values[index] != null) {
                    array.add(node(values[index], types.get(index), embedded.get(index)));
                }
            }
            return JsonTrees.write(array);
        };
    }

    /** Like {@link #array}, with a key before each value. */
    public static Routine.Body object(List<Type> types, List<Boolean> embedded, boolean keepsNulls) {
        return values -> {
            ObjectNode object = JsonTrees.NODES.objectNode();
            for (int index = 1; index < values.length; index += 2) {
                if (!(values[index - 1] instanceof String key)) {
                    throw new BadValueException("a key of JSON_OBJECT is null");
                }
                if (object.has(key)) {
                    throw new BadValueException("JSON_OBJECT has the key " + BadValueException.quote(key) + " twice");
                } else if (keepsNulls || values[index] != null) {
                    object.set(key, node(values[index], types.get(index), embedded.get(index)));
                }
            }
            return JsonTrees.write(object);
        };
    }

    /** The value of EMPTY ARRAY or EMPTY OBJECT. */
    public static Object empty(boolean isArray, Type type) {
        return requireNonNull(
                JsonTrees.toValue(isArray ? JsonTrees.NODES.arrayNode() : JsonTrees.NODES.objectNode(), type));
    }

    private static Routine.Body search(
            List<Argument> arguments, Fallback onEmpty, Fallback onError, Extractor extractor) {
        Function<Object[], JsonPath> paths = PATH.at(1, arguments);
        return values -> {
            if (values[0] == null || values[1] == null) {
                return null;
            }
            JsonPath path = paths.apply(values);
            String document = (String) values[0];
            JsonNode root = JsonTrees.parse(document);
            List<JsonNode> found = root == null ? null : path.find(root);
            if (found == null) {
                return onError.apply(
                        values,
                        root == null
                                ? JsonTrees.notJson(document)
                                : failure(path, "does not fit " + BadValueException.quote(document)));
            } else if (found.isEmpty()) {
                return onEmpty.apply(values, failure(path, "finds nothing in " + BadValueException.quote(document)));
            }
            try {
                return extractor.apply(found, path);
            } catch (BadValueException misfit) {
                return onError.apply(values, misfit);
            }
        };
    }

    private static @Nullable Object convert(JsonNode node, Type type, UnaryOperator<Object> limit) {
        Object value = JsonTrees.toValue(node, type);
        return value == null ? null : limit.apply(value);
    }

    private static JsonNode node(@Nullable Object value, Type type, boolean embedded) {
        if (!embedded || !(value instanceof String text)) {
            return JsonTrees.fromValue(value, type);
        }
        JsonNode node = JsonTrees.parse(text);
        if (node == null) {
            throw JsonTrees.notJson(text);
        }
        return node;
    }

    private static BadValueException failure(JsonPath path, String what) {
        return new BadValueException("the JSON path " + BadValueException.quote(path.text()) + " " + what);
    }
}
