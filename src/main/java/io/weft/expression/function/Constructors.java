package io.weft.expression.function;

import com.google.common.collect.Lists;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code ARRAY[...]}, {@code MAP[...]} and {@code ROW(...)}. */
final class Constructors {
    private Constructors() {}

    static @Nullable Routine array(List<Argument> arguments) {
        Type element = Coercion.common(arguments);
        return element == null
                ? null
                : new Routine(
                        Collections.nCopies(arguments.size(), element),
                        new Type.ArrayOf(element),
                        false,
                        Arrays::asList);
    }

    static @Nullable Routine map(List<Argument> arguments) {
        List<List<Argument>> pairs = Lists.partition(arguments, 2);
        if (!pairs.stream().allMatch(pair -> pair.size() == 2 && pair.get(0).fits(Type.VARCHAR))) {
            return null;
        }
        Type value = Coercion.common(pairs.stream().map(pair -> pair.get(1)).toList());
        return value == null
                ? null
                : new Routine(
                        pairs.stream()
                                .flatMap(pair -> Stream.of(Type.VARCHAR, value))
                                .toList(),
                        new Type.MapOf(value),
                        false,
                        Constructors::entries);
    }

    /** The fields are f1, f2 and so on, until a CAST names them. */
    static Routine row(List<Argument> arguments) {
        List<Type> types = arguments.stream().map(Argument::type).toList();
        RecordType type = new RecordType(IntStream.range(0, types.size())
                .mapToObj(i -> new Field("f" + (i + 1), types.get(i)))
                .toList());
        return new Routine(types, type, false, values -> values);
    }

    private static Map<Object, Object> entries(Object[] values) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i += 2) {
            if (values[i] == null || map.containsKey(values[i])) {
                throw new IllegalArgumentException("a key is null or is there twice");
            }
            map.put(values[i], values[i + 1]);
        }
        return map;
    }
}
