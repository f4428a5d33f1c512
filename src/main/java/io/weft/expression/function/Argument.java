package io.weft.expression.function;

import io.weft.record.Kind;
import io.weft.record.Type;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of an argument before any record is read: its type, and its value if it is a constant. */
public record Argument(
        Type type, boolean constant, @Nullable Object value) {
    private static final Set<Kind> QUOTABLE =
            Set.of(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.BOOLEAN, Kind.INET);

    public static Argument of(Type type) {
        return new Argument(type, false, null);
    }

    /** {@code NULL}, which takes its type from its surroundings. */
    public boolean isNull() {
        return constant && value == null && type.kind() == Kind.VARCHAR;
    }

    /** {@code ARRAY[]}, which takes its element type from its surroundings. */
    public boolean isEmptyArray() {
        return value instanceof List<?> list && list.isEmpty() && type.equals(new Type.ArrayOf(Type.VARCHAR));
    }

    /** Whether it is a string literal, which may also stand for a date, a time, a boolean or an IP address. */
    public boolean isQuoted() {
        return value instanceof String;
    }

    /** Whether it can be converted to the target type without a CAST. */
    public boolean fits(Type target) {
        if (isNull() || (isEmptyArray() && target.kind() == Kind.ARRAY)) {
            return true;
        }
        if (isQuoted() && QUOTABLE.contains(target.kind())) {
            return true;
        }
        return target.equals(Coercion.wider(type, target));
    }
}
