package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Maps;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A scope and a frame to try expressions on: {@code t} has a row, and {@code absent} has the same fields and none. */
final class Sample {
    private static final RecordType TYPE;
    private static final Object[] ROW;

    static {
        Map<Field, Object> row = new LinkedHashMap<>();
        plain(row, "seven", "INT", "7");
        plain(row, "two", "INT", "2");
        plain(row, "zero", "INT", "0");
        plain(row, "imax", "INT", "2147483647");
        plain(row, "imin", "INT", "-2147483648");
        plain(row, "lmax", "BIGINT", "9223372036854775807");
        plain(row, "lmin", "BIGINT", "-9223372036854775808");
        plain(row, "amount", "DECIMAL(10,2)", "1234.56");
        plain(row, "big", "DECIMAL(30,2)", "1234567890123456789012345678.90");
        plain(row, "rate", "DECIMAL(18,8)", "1.00000001");
        plain(row, "free", "DECIMAL", "0.00000001");
        plain(row, "ratio", "DOUBLE", "1.5");
        plain(row, "single", "REAL", "0.1");
        plain(row, "name", "VARCHAR", "a😀b");
        plain(row, "price", "VARCHAR", "12.75");
        plain(row, "code", "CHAR(4)", "ab  ");
        plain(row, "first name", "VARCHAR", "Zoë");
        plain(row, "date", "DATE", "2024-01-31");
        plain(row, "time", "TIME", "23:59:59.999999999");
        plain(row, "timestamp", "TIMESTAMP", "2024-03-10T23:30:00.123456");
        plain(row, "instant", "TIMESTAMPTZ", "2024-03-10T23:30:00.123456Z");
        plain(row, "flag", "BOOLEAN", "true");
        plain(row, "bytes", "VARBINARY", "/wA=");
        plain(row, "user", "VARCHAR", "ann");
        plain(row, "2024", "INT", "1");
        row.put(new Field("cell", Type.VARCHAR, Field.Trait.UNDECLARED), "99");
        row.put(
                SqlTypes.field("address", "ROW(city VARCHAR, geo ROW(lat DOUBLE))"),
                new Object[] {"Oslo", new Object[] {59.9}});
        row.put(
                SqlTypes.field("items", "ARRAY<ROW(sku VARCHAR, sizes INT ARRAY)>"),
                List.of(new Object[] {"a", List.of(1, 2)}, new Object[] {"b", null}));
        row.put(SqlTypes.field("tags", "MAP<VARCHAR, INT>"), Map.of("x", 1));
        TYPE = new RecordType(List.copyOf(row.keySet()));
        ROW = row.values().toArray();
    }

    static final Scope SCOPE = Scope.of(
            new Scope.Pipe("t", 0, TYPE, List.of()),
            new Scope.Pipe("absent", 1, TYPE, List.of()),
            new Scope.Pipe("order", 2, TYPE, List.of()));
    static final Frame FRAME = new Frame(5).with(0, ROW).with(2, ROW);

    private Sample() {}

    static Expression compile(String text) {
        return Expressions.compile(text, SCOPE);
    }

    static String value(String text) {
        return value(compile(text), FRAME);
    }

    static String value(Expression expression, Frame frame) {
        return show(expression.evaluate(frame), expression.type());
    }

    static ExpressionException refusal(String text, Scope scope) {
        ExpressionException refusal =
                catchThrowableOfType(ExpressionException.class, () -> Expressions.compile(text, scope));
        assertThat(refusal).as("the refusal of %s", text).isNotNull();
        return refusal;
    }

    /** Spells a value, and checks that it has exactly the class and scale that its type calls for. */
    static String show(Object value, Type type) {
        if (value == null) {
            return "NULL";
        } else if (type instanceof Type.ArrayOf array) {
            return ((List<?>) value)
                    .stream()
                            .map(element -> show(element, array.element()))
                            .toList()
                            .toString();
        } else if (type instanceof Type.MapOf map) {
            return Maps.transformValues((Map<?, ?>) value, entry -> show(entry, map.value()))
                    .toString();
        } else if (type instanceof RecordType row) {
            return IntStream.range(0, row.size())
                    .mapToObj(i -> show(((Object[]) value)[i], row.field(i).type()))
                    .collect(Collectors.joining(", ", "(", ")"));
        }
        assertThat(Values.convert(value, type)).as("a value of type %s", type).isEqualTo(value);
        return value instanceof byte[] bytes ? "x'" + HexFormat.of().formatHex(bytes) + "'" : Texts.format(value);
    }

    private static void plain(Map<Field, Object> row, String name, String type, String text) {
        Field field = SqlTypes.field(name, type);
        row.put(field, Texts.parse(text, field.type()));
    }
}
