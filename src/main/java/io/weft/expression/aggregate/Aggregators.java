package io.weft.expression.aggregate;

import io.weft.expression.function.Coercion;
import io.weft.expression.function.Decimals;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.Optional;
import java.util.Set;

/** The allow-list of aggregate functions. */
public final class Aggregators {
    public static final Set<String> NAMES = Set.of(
            "COUNT", "SUM", "AVG", "MIN", "MAX", "BOOL_AND", "EVERY", "BOOL_OR", "ARRAY_AGG", "STRING_AGG", "LISTAGG");

    private static final int USUAL_PRECISION = 38;
    private static final int SPARE_DIGITS = 10;

    private Aggregators() {}

    /** Empty if the function does not take the type. Only STRING_AGG and LISTAGG use the separator. */
    public static Optional<Aggregator> resolve(String name, Type type, String separator) {
        boolean plain = !type.kind().isNested();
        boolean truth = type.kind() == Kind.BOOLEAN;
        return Optional.ofNullable(
                switch (name) {
                    case "COUNT" -> new Aggregator(name, type, Type.BIGINT, Count.STATE, Count::new);
                    case "SUM", "AVG" -> type.kind().isNumber() ? total(name, type) : null;
                    case "MIN" -> plain ? extreme(name, type, -1) : null;
                    case "MAX" -> plain ? extreme(name, type, 1) : null;
                    case "BOOL_AND", "EVERY" -> truth ? extreme("BOOL_AND", type, -1) : null;
                    case "BOOL_OR" -> truth ? extreme(name, type, 1) : null;
                    case "ARRAY_AGG" ->
                        new Aggregator(
                                name, type, new Type.ArrayOf(type), ArrayAgg.stateOf(type), () -> new ArrayAgg(null));
                    case "STRING_AGG", "LISTAGG" -> plain ? joined(type, separator) : null;
                    default -> null;
                });
    }

    private static Aggregator total(String name, Type type) {
        boolean average = name.equals("AVG");
        if (!Coercion.isExact(type)) {
            return new Aggregator(name, Type.DOUBLE, Type.DOUBLE, FloatingSum.STATE, () -> new FloatingSum(average));
        }
        Type result = average ? Type.DECIMAL : sumType(type);
        return new Aggregator(name, type, result, ExactSum.STATE, () -> new ExactSum(average, result));
    }

    private static Type sumType(Type type) {
        if (type instanceof Type.Decimal decimal) {
            int precision = Math.max(USUAL_PRECISION, decimal.precision() + SPARE_DIGITS);
            return decimal.isFixed() ? Decimals.type(precision - decimal.scale(), decimal.scale()) : type;
        }
        return Type.BIGINT;
    }

    private static Aggregator extreme(String name, Type type, int sign) {
        return new Aggregator(name, type, type, RecordType.of(new Field("best", type)), () -> new MinMax(sign));
    }

    private static Aggregator joined(Type type, String separator) {
        String name = "STRING_AGG '" + separator.replace("'", "''") + "'";
        return new Aggregator(name, type, Type.VARCHAR, ArrayAgg.stateOf(type), () -> new ArrayAgg(separator));
    }
}
