package io.weft.expression.function;

import com.google.common.base.Suppliers;
import io.weft.record.BadValueException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The allow-list of operators and functions. None reads a clock, a random source or the host, so a record that is
 * processed again gives the same result.
 */
public final class Functions {
    /** Each family is built when it is first searched, so the most used ones come first. No name is in two families. */
    private static final List<Supplier<FunctionTable>> FAMILIES = List.of(
            Suppliers.memoize(Comparisons::table),
            Suppliers.memoize(Arithmetic::table),
            Suppliers.memoize(TextFunctions::table),
            Suppliers.memoize(NumberFunctions::table),
            Suppliers.memoize(TimeFunctions::table),
            Suppliers.memoize(ArrayFunctions::table),
            Suppliers.memoize(PatternFunctions::table),
            Suppliers.memoize(ByteFunctions::table),
            Suppliers.memoize(InetFunctions::table));

    private Functions() {}

    public static boolean exists(String name) {
        return !overloads(name).isEmpty();
    }

    /**
     * The first overload that takes these arguments.
     *
     * @throws BadValueException if a constant pattern, unit or zone is invalid
     */
    public static Optional<Routine> resolve(String name, List<Argument> arguments) {
        return overloads(name).stream()
                .map(overload -> overload.resolver().resolve(arguments))
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** The parameter lists of the function's overloads. */
    public static List<String> signatures(String name) {
        return overloads(name).stream().map(Overload::signature).distinct().toList();
    }

    /** The names of all functions and operators, in upper case. */
    public static Set<String> names() {
        Set<String> names = new TreeSet<>();
        FAMILIES.forEach(family -> names.addAll(family.get().names()));
        return names;
    }

    private static List<Overload> overloads(String name) {
        for (Supplier<FunctionTable> family : FAMILIES) {
            List<Overload> found = family.get().find(name);
            if (!found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }
}
