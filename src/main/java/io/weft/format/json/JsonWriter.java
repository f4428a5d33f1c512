package io.weft.format.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the values of one type as compact JSON, on any number of threads at once. */
public final class JsonWriter {
    private static final int USUAL_BYTES = 512;

    private final Writing writing;

    private interface Writing {
        void write(JsonGenerator generator, Object value) throws IOException;
    }

    public JsonWriter(Type type, Hints hints) {
        writing = compile(type, hints);
    }

    public byte[] toBytes(@Nullable Object value) {
        ByteArrayBuilder bytes = new ByteArrayBuilder(USUAL_BYTES);
        try (JsonGenerator generator = Json.FACTORY.createGenerator(bytes)) {
            write(generator, value);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    void write(JsonGenerator generator, @Nullable Object value) throws IOException {
        if (value == null) {
            generator.writeNull();
        } else {
            writing.write(generator, value);
        }
    }

    private static Writing compile(Type type, Hints hints) {
        return switch (type.kind()) {
            case BOOLEAN -> (generator, value) -> generator.writeBoolean((Boolean) value);
            case INT, BIGINT -> (generator, value) -> generator.writeNumber(((Number) value).longValue());
            case REAL -> (generator, value) -> generator.writeNumber((float) (Float) value);
            case DOUBLE -> (generator, value) -> generator.writeNumber((double) (Double) value);
            case DECIMAL -> (generator, value) -> generator.writeNumber(((BigDecimal) value).toPlainString());
            case VARCHAR -> (generator, value) -> generator.writeString((String) value);
            case VARBINARY, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                (generator, value) -> generator.writeString(Texts.format(value));
            case ARRAY -> array(new JsonWriter(((Type.ArrayOf) type).element(), hints.element()));
            case MAP -> map(new JsonWriter(((Type.MapOf) type).value(), hints.element()));
            case ROW -> row((RecordType) type, hints);
        };
    }

    private static Writing array(JsonWriter element) {
        return (generator, value) -> {
            generator.writeStartArray();
            for (Object item : (List<?>) value) {
                element.write(generator, item);
            }
            generator.writeEndArray();
        };
    }

    private static Writing map(JsonWriter element) {
        return (generator, value) -> {
            generator.writeStartObject();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                generator.writeFieldName((String) entry.getKey());
                element.write(generator, entry.getValue());
            }
            generator.writeEndObject();
        };
    }

    private static Writing row(RecordType type, Hints hints) {
        JsonWriter[] fields = type.fields().stream()
                .map(field -> new JsonWriter(field.type(), hints.field(field.name())))
                .toArray(JsonWriter[]::new);
        if (hints.isUnion() && fields.length > 0) {
            return (generator, value) -> {
                Object[] row = (Object[]) value;
                int branch = 0;
                while (branch < row.length - 1 && row[branch] == null) {
                    branch++;
                }
                fields[branch].write(generator, row[branch]);
            };
        }
        SerializedString[] names =
                type.names().stream().map(SerializedString::new).toArray(SerializedString[]::new);
        return (generator, value) -> {
            Object[] row = (Object[]) value;
            generator.writeStartObject();
            for (int index = 0; index < fields.length; index++) {
                generator.writeFieldName(names[index]);
                fields[index].write(generator, row[index]);
            }
            generator.writeEndObject();
        };
    }
}
