package io.weft.expression.function;

import io.weft.record.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A family of functions, by name. The overloads of a function are tried in the order in which they were added. */
final class FunctionTable {
    private final Map<String, List<Overload>> overloads = new HashMap<>();

    /** Begins the definition of a function. Every name after the first is an alias. */
    Definition define(Type result, String... names) {
        return define((types, arguments) -> result, names);
    }

    Definition define(Definition.Result result, String... names) {
        List<Overload> forms = overloads.computeIfAbsent(names[0], name -> new ArrayList<>());
        for (String name : names) {
            overloads.put(name, forms);
        }
        return new Definition(forms, result);
    }

    /** Adds an overload that works out its own parameter and result types. */
    void custom(String signature, Overload.Resolver resolver, String... names) {
        define(Type.VARCHAR, names).add(new Overload(signature, resolver));
    }

    List<Overload> find(String name) {
        return overloads.getOrDefault(name, List.of());
    }

    Set<String> names() {
        return overloads.keySet();
    }
}
