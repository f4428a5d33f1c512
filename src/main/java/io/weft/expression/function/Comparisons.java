package io.weft.expression.function;

import static java.util.Objects.requireNonNullElse;

import io.weft.record.Type;
import io.weft.record.Values;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Comparisons and tests for null, by SQL's three-valued logic. */
final class Comparisons {
    private final FunctionTable table = new FunctionTable();

    private Comparisons() {}

    static FunctionTable table() {
        Comparisons family = new Comparisons();
        family.comparisons();
        family.tests();
        return family.table;
    }

    private void comparisons() {
        comparison("=", order -> order == 0);
        comparison("<>", order -> order != 0);
        comparison("<", order -> order < 0);
        comparison("<=", order -> order <= 0);
        comparison(">", order -> order > 0);
        comparison(">=", order -> order >= 0);
        alike("IS DISTINCT FROM", 2, Type.BOOLEAN, values -> !same(values[0], values[1]));
        alike("IS NOT DISTINCT FROM", 2, Type.BOOLEAN, values -> same(values[0], values[1]));
        alike("BETWEEN", 3, Type.BOOLEAN, values -> between(values[0], values[1], values[2]));
        alike("BETWEEN SYMMETRIC", 3, Type.BOOLEAN, Comparisons::betweenEitherWay);
        alike("GREATEST", 0, null, values -> extreme(Arrays.asList(values), 1));
        alike("LEAST", 0, null, values -> extreme(Arrays.asList(values), -1));
        alike("NULLIF", 2, null, values -> same(values[0], values[1]) ? null : values[0]);
    }

    private void tests() {
        table.define(Type.BOOLEAN, "NOT").of(Parameter.TRUTH, truth -> !truth);
        truthTest("IS TRUE", values -> Boolean.TRUE.equals(values[0]));
        truthTest("IS NOT TRUE", values -> !Boolean.TRUE.equals(values[0]));
        truthTest("IS FALSE", values -> Boolean.FALSE.equals(values[0]));
        truthTest("IS NOT FALSE", values -> !Boolean.FALSE.equals(values[0]));
        truthTest("IS UNKNOWN", values -> values[0] == null);
        truthTest("IS NOT UNKNOWN", values -> values[0] != null);
        anything("IS NULL", Type.BOOLEAN, values -> values[0] == null);
        anything("IS NOT NULL", Type.BOOLEAN, values -> values[0] != null);
        anything("NUM_NULLS", Type.INT, Comparisons::nulls);
        anything("NUM_NONNULLS", Type.INT, values -> values.length - nulls(values));
    }

    private void comparison(String name, IntPredicate test) {
        alike(
                name,
                2,
                Type.BOOLEAN,
                values -> (values[0] == null || values[1] == null)
                        ? null
                        : test.test(Values.compare(values[0], values[1])));
    }

    /**
     * Defines a function whose arguments all have one type. A count of 0 allows any number of them. If no result type
     * is given, the result has their type.
     */
    private void alike(String name, int count, @Nullable Type result, Routine.Body body) {
        String signature = count == 0 ? "values of one type" : count + " values of one type";
        table.custom(
                signature,
                arguments -> {
                    Type common = Coercion.comparable(arguments);
                    return common == null || arguments.isEmpty() || (count > 0 && arguments.size() != count)
                            ? null
                            : new Routine(
                                    Collections.nCopies(arguments.size(), common),
                                    requireNonNullElse(result, common),
                                    false,
                                    body);
                },
                name);
    }

    private void truthTest(String name, Routine.Body body) {
        table.custom(
                "boolean",
                arguments -> arguments.size() == 1 && arguments.get(0).fits(Type.BOOLEAN)
                        ? new Routine(List.of(Type.BOOLEAN), Type.BOOLEAN, false, body)
                        : null,
                name);
    }

    private void anything(String name, Type result, Routine.Body body) {
        table.custom(
                "value, ...",
                arguments -> arguments.isEmpty()
                        ? null
                        : new Routine(arguments.stream().map(Argument::type).toList(), result, false, body),
                name);
    }

    static boolean same(@Nullable Object left, @Nullable Object right) {
        return (left == null || right == null) ? Objects.equals(left, right) : Values.compare(left, right) == 0;
    }

    /** The greatest value if the sign is 1, and the least if it is -1. Nulls are ignored. */
    static @Nullable Object extreme(List<?> values, int sign) {
        Object best = null;
        for (Object value : values) {
            if (value != null && (best == null || Integer.signum(Values.compare(value, best)) == sign)) {
                best = value;
            }
        }
        return best;
    }

    private static @Nullable Boolean between(@Nullable Object value, @Nullable Object low, @Nullable Object high) {
        if (value == null) {
            return null;
        } else if ((low != null && Values.compare(value, low) < 0)
                || (high != null && Values.compare(value, high) > 0)) {
            return false;
        }
        return (low == null || high == null) ? null : true;
    }

    private static @Nullable Boolean betweenEitherWay(Object[] values) {
        if (nulls(values) > 0) {
            return null;
        }
        return Integer.signum(Values.compare(values[0], values[1]))
                        * Integer.signum(Values.compare(values[0], values[2]))
                <= 0;
    }

    private static int nulls(Object[] values) {
        return Collections.frequency(Arrays.asList(values), null);
    }
}
