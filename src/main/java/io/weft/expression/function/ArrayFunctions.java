package io.weft.expression.function;

import static io.weft.expression.function.Parameter.ARRAY;
import static io.weft.expression.function.Parameter.FLAT_ARRAY;
import static io.weft.expression.function.Parameter.MAP;
import static io.weft.expression.function.Parameter.TEXT;
import static io.weft.expression.function.Parameter.WHOLE;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.record.Type;
import io.weft.record.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions of arrays and maps. None changes its argument, which other outputs may share. */
final class ArrayFunctions {
    private static final Definition.Result ELEMENT = (types, arguments) -> ((Type.ArrayOf) types.get(0)).element();
    private static final Definition.Result VALUE = (types, arguments) -> ((Type.MapOf) types.get(0)).value();
    private static final Comparator<Object> ORDER = Comparator.nullsLast(Values::compare);

    private ArrayFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        table.custom("values of one type", Constructors::array, "ARRAY");
        table.custom("text, value, text, value, ...", Constructors::map, "MAP");
        table.custom("value, ...", Constructors::row, "ROW");
        reading(table);
        reshaping(table);
        combining(table);
        return table;
    }

    private static void reading(FunctionTable table) {
        table.define(ELEMENT, "[]")
                .of(
                        ARRAY,
                        WHOLE,
                        (array, number) ->
                                number < 1 || number > array.size() ? null : array.get(number.intValue() - 1))
                .returning(VALUE)
                .of(MAP, TEXT, Map::get);
        table.define(Type.INT, "CARDINALITY").of(ARRAY, List::size).of(MAP, Map::size);
        table.define(Type.INT, "ARRAY_LENGTH").of(ARRAY, List::size).of(ARRAY, WHOLE, (array, dimension) -> {
            if (dimension > 1) {
                throw new IllegalArgumentException("the dimension must be 1; pick an inner array with [n]");
            }
            return array.isEmpty() || dimension < 1 ? null : array.size();
        });
        table.define(ELEMENT, "ARRAY_MIN").of(FLAT_ARRAY, array -> Comparisons.extreme(array, -1));
        table.define(ELEMENT, "ARRAY_MAX").of(FLAT_ARRAY, array -> Comparisons.extreme(array, 1));
        table.define(Type.VARCHAR, "ARRAY_TO_STRING")
                .of(FLAT_ARRAY, TEXT, (array, separator) -> SizeLimits.join(separator, array))
                .of(
                        FLAT_ARRAY,
                        TEXT,
                        TEXT,
                        (array, separator, forNull) -> SizeLimits.join(
                                separator,
                                array.stream()
                                        .map(element -> element == null ? forNull : element)
                                        .toList()));
        table.define(new Type.ArrayOf(Type.VARCHAR), "MAP_KEYS").of(MAP, map -> new ArrayList<>(map.keySet()));
        table.define((types, arguments) -> new Type.ArrayOf(VALUE.of(types, arguments)), "MAP_VALUES")
                .of(MAP, map -> new ArrayList<>(map.values()));
        table.define(Type.BOOLEAN, "MAP_CONTAINS_KEY").of(MAP, TEXT, Map::containsKey);
    }

    private static void reshaping(FunctionTable table) {
        table.define(Definition.SAME, "ARRAY_REVERSE").of(ARRAY, Lists::reverse);
        table.define(Definition.SAME, "ARRAY_COMPACT")
                .of(ARRAY, array -> array.stream().filter(Objects::nonNull).toList());
        table.define(Definition.SAME, "ARRAY_SORT")
                .of(FLAT_ARRAY, array -> array.stream().sorted(ORDER).toList());
        table.define(Definition.SAME, "ARRAY_DISTINCT")
                .of(
                        FLAT_ARRAY,
                        array ->
                                array.stream().filter(new TreeSet<>(ORDER)::add).toList());
        table.define(Definition.SAME, "ARRAY_SLICE").of(ARRAY, WHOLE, WHOLE, (array, first, last) -> {
            long start = Math.max(first, 1) - 1;
            long end = Math.min(last, array.size());
            return start < end ? array.subList((int) start, (int) end) : List.of();
        });
    }

    private static void combining(FunctionTable table) {
        withElement(
                table,
                "ARRAY_CONTAINS",
                Type.BOOLEAN,
                (array, value) -> value == null ? null : indexOf(array, value) >= 0);
        withElement(table, "ARRAY_POSITION", Type.INT, (array, value) -> {
            int index = indexOf(array, value);
            return index < 0 ? null : index + 1;
        });
        withElement(
                table,
                "ARRAY_REMOVE",
                null,
                (array, value) -> array.stream()
                        .filter(element -> !Comparisons.same(element, value))
                        .toList());
        table.custom(
                "array, element",
                arguments -> adding(arguments, 0, values -> joined(values[0], Collections.singletonList(values[1]))),
                "ARRAY_APPEND");
        table.custom(
                "element, array",
                arguments -> adding(arguments, 1, values -> joined(Collections.singletonList(values[0]), values[1])),
                "ARRAY_PREPEND");
        table.custom(
                "2 arrays of one type",
                arguments -> arguments.size() == 2 && Coercion.common(arguments) instanceof Type.ArrayOf type
                        ? new Routine(List.of(type, type), type, false, values -> joined(values[0], values[1]))
                        : null,
                "ARRAY_CAT");
    }

    /**
     * Defines a function that looks for a value among an array's elements. If no result type is given, it returns an
     * array.
     */
    private static void withElement(
            FunctionTable table, String name, @Nullable Type result, Definition.Two<List<?>, Object> body) {
        table.custom(
                "array, element",
                arguments -> {
                    Routine routine = adding(
                            arguments,
                            0,
                            values -> values[0] == null ? null : body.apply((List<?>) values[0], values[1]));
                    return routine == null || routine.parameters().get(1).kind().isNested()
                            ? null
                            : new Routine(
                                    routine.parameters(),
                                    requireNonNullElse(result, routine.result()),
                                    false,
                                    routine.body());
                },
                name);
    }

    /**
     * Resolves a function of an array and a value by converting both to one element type. The position, 0 or 1, is the
     * array's.
     */
    private static @Nullable Routine adding(List<Argument> arguments, int position, Routine.Body body) {
        if (arguments.size() != 2) {
            return null;
        }
        Argument array = arguments.get(position);
        Argument value = arguments.get(1 - position);
        Type element = null;
        if (array.isNull() || array.isEmptyArray()) {
            element = value.type();
        } else if (array.type() instanceof Type.ArrayOf type) {
            element = Coercion.common(List.of(Argument.of(type.element()), value));
        }
        if (element == null) {
            return null;
        }
        Type result = new Type.ArrayOf(element);
        return new Routine(position == 0 ? List.of(result, element) : List.of(element, result), result, false, body);
    }

    private static int indexOf(List<?> array, @Nullable Object value) {
        return Iterables.indexOf(array, element -> Comparisons.same(element, value));
    }

    private static @Nullable Object joined(@Nullable Object first, @Nullable Object second) {
        if (first instanceof List<?> left && second instanceof List<?> right) {
            SizeLimits.elements((long) left.size() + right.size());
            return Stream.concat(left.stream(), right.stream()).toList();
        }
        return first == null ? second : first;
    }
}
