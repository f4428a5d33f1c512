package io.weft.connector.jdbc;

import com.google.common.math.IntMath;
import io.weft.format.json.JsonText;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import io.weft.reference.KeyEncoding;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;

/**
 * A column of a table or of a result.
 *
 * @param field its name, and the type that holds its values
 * @param typeName the database's name of its type; empty where SQLite has none
 * @param fractionDigits how many digits of a second it keeps
 */
public record Column(Field field, String typeName, int fractionDigits) {
    static final int NANOSECONDS = 9;

    public String name() {
        return field.name();
    }

    public Type type() {
        return field.type();
    }

    /** The columns of a result. */
    public static List<Column> of(Dialect dialect, ResultSetMetaData result) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int index = 1; index <= result.getColumnCount(); index++) {
            columns.add(dialect.column(result, index));
        }
        return columns;
    }

    /**
     * The value as this column holds it. A database would round it in silence.
     *
     * @param from the value's type; a nested value becomes JSON text unless the column is an array
     * @throws BadValueException if the column cannot hold it exactly
     */
    public Object fit(Object value, Type from) {
        if (value instanceof List<?> elements
                && from instanceof Type.ArrayOf source
                && type() instanceof Type.ArrayOf target) {
            Column element = new Column(new Field(name(), target.element()), typeName, NANOSECONDS);
            return elements.stream()
                    .map(each -> each == null ? null : element.fit(each, source.element()))
                    .toList();
        }
        if (typeName.isEmpty() && !from.kind().isNested()) {
            return value;
        }
        Object fitted = convert(from.kind().isNested() ? JsonText.write(value, from) : value, type());
        if (fitted instanceof TemporalAccessor time
                && type().kind() != Kind.DATE
                && !PostgresText.isInfinite(fitted)
                && time.get(ChronoField.NANO_OF_SECOND) % IntMath.pow(10, NANOSECONDS - fractionDigits) != 0) {
            throw new BadValueException(BadValueException.quote(Texts.format(fitted)) + " has more than the "
                    + fractionDigits + " digits of a second that the column keeps");
        }
        return fitted;
    }

    /** As {@link Values#convert}, and many databases keep truth as 0 and 1, and nested values as JSON. */
    static Object convert(Object value, Type type) {
        if (value instanceof Boolean truth && type.kind().isNumber()) {
            return Values.convert(truth ? 1 : 0, type);
        } else if (value instanceof Number && type.kind() == Kind.BOOLEAN) {
            return Texts.parse(KeyEncoding.spell(value), type);
        } else if (value instanceof List<?> elements && type instanceof Type.ArrayOf array) {
            return elements.stream()
                    .map(each -> each == null ? null : convert(each, array.element()))
                    .toList();
        } else if (value instanceof String json && type.kind().isNested()) {
            Object nested = JsonText.read(json, type);
            if (nested == null) {
                throw new BadValueException("JSON null is not a value of type " + type);
            }
            return nested;
        }
        return Values.convert(value, type);
    }
}
