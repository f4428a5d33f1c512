package io.weft.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the values of one type as compact JSON, on any number of threads at once. */
public final class JsonWriter {
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private final Kind kind;
    private final boolean isUnion;

    /** The writers of a record's fields, or the one writer of the elements of an array or a map. */
    private final JsonWriter[] parts;

    /** For each field of a record, the bytes before its value: a comma unless it is the first, its name and a colon. */
    private final byte[][] names;

    public JsonWriter(Type type, Hints hints) {
        kind = type.kind();
        List<Field> fields = type instanceof RecordType record ? record.fields() : List.of();
        isUnion = hints.isUnion() && !fields.isEmpty();
        names = new byte[fields.size()][];
        Arrays.setAll(names, index -> name(fields.get(index).name(), index == 0));
        if (type instanceof Type.ArrayOf array) {
            parts = new JsonWriter[] {new JsonWriter(array.element(), hints.element())};
        } else if (type instanceof Type.MapOf map) {
            parts = new JsonWriter[] {new JsonWriter(map.value(), hints.element())};
        } else {
            parts = new JsonWriter[fields.size()];
            Arrays.setAll(
                    parts,
                    index -> new JsonWriter(
                            fields.get(index).type(),
                            hints.field(fields.get(index).name())));
        }
    }

    private static byte[] name(String name, boolean isFirst) {
        JsonOutput output = JsonOutput.start();
        writeName(name, isFirst, output);
        return output.finish();
    }

    private static void writeName(String name, boolean isFirst, JsonOutput output) {
        if (!isFirst) {
            output.writeMark(',');
        }
        output.writeString(name);
        output.writeMark(':');
    }

    public byte[] toBytes(@Nullable Object value) {
        JsonOutput output = JsonOutput.start();
        write(value, output);
        return output.finish();
    }

    private void write(@Nullable Object value, JsonOutput output) {
        if (value == null) {
            output.writeRaw(NULL);
            return;
        }
        switch (kind) {
            case BOOLEAN -> output.writeRaw((Boolean) value ? TRUE : FALSE);
            case INT, BIGINT -> output.writeLong(((Number) value).longValue());
            case REAL, DOUBLE -> output.writeFloating((Number) value);
            case DECIMAL -> output.writeDecimal((BigDecimal) value);
            case VARCHAR -> output.writeString((String) value);
            case VARBINARY, TIME, INET -> output.writeString(Texts.format(value));
            case DATE, TIMESTAMP, TIMESTAMPTZ -> output.writeTime(value);
            case ARRAY -> writeArray((List<?>) value, output);
            case MAP -> writeMap((Map<?, ?>) value, output);
            case ROW -> writeRecord((Object[]) value, output);
        }
    }

    private void writeArray(List<?> array, JsonOutput output) {
        output.writeMark('[');
        boolean isFirst = true;
        for (Object element : array) {
            if (!isFirst) {
                output.writeMark(',');
            }
            parts[0].write(element, output);
            isFirst = false;
        }
        output.writeMark(']');
    }

    private void writeMap(Map<?, ?> map, JsonOutput output) {
        output.writeMark('{');
        boolean isFirst = true;
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            writeName((String) entry.getKey(), isFirst, output);
            parts[0].write(entry.getValue(), output);
            isFirst = false;
        }
        output.writeMark('}');
    }

    private void writeRecord(Object[] row, JsonOutput output) {
        if (isUnion) {
            int branch = 0;
            while (branch < row.length - 1 && row[branch] == null) {
                branch++;
            }
            parts[branch].write(row[branch], output);
            return;
        }
        output.writeMark('{');
        for (int index = 0; index < parts.length; index++) {
            output.writeRaw(names[index]);
            parts[index].write(row[index], output);
        }
        output.writeMark('}');
    }
}
