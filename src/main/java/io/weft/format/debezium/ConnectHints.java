package io.weft.format.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.weft.format.Projection;
import io.weft.format.avro.DecimalBytes;
import io.weft.format.avro.LogicalNames;
import io.weft.format.avro.TimeCount;
import io.weft.format.json.Hints;
import io.weft.format.json.ObjectReader;
import io.weft.format.json.ValueReading;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Names;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the schema in Connect's wrapper says of the values beside it.
 *
 * @param declared what the topology says of the same place, which still gives aliases and defaults
 */
public record ConnectHints(JsonNode schema, Hints declared) implements Hints {
    private static final RecordType SCALED =
            RecordType.of(new Field("scale", Type.INT), new Field("value", Type.VARCHAR));
    private static final ObjectReader SCALED_READER = new ObjectReader(SCALED, Projection.all(SCALED), Hints.NONE);

    /** @param schema any node that is not an object stands for no schema */
    public static Hints of(JsonNode schema, Hints declared) {
        return schema.isObject() ? new ConnectHints(schema, declared) : declared;
    }

    /** The schema of a struct's field, or a missing node. */
    public static JsonNode fieldOf(JsonNode struct, String name) {
        return struct.path("fields").path(Names.indexOf(name, fieldNames(struct)));
    }

    static List<String> fieldNames(JsonNode struct) {
        return struct.path("fields")
                .valueStream()
                .map(field -> field.path("field").asText())
                .toList();
    }

    /** The decimal, date or time that a schema stands for, or null if it has no such logical type. */
    public static @Nullable Type logicalType(JsonNode schema) {
        String name = schema.path("name").asText();
        if (name.equals(LogicalNames.CONNECT_DECIMAL) || name.equals(LogicalNames.VARIABLE_SCALE_DECIMAL)) {
            return Type.DECIMAL;
        }
        TimeCount timeCount = LogicalNames.timeCount(name);
        return timeCount == null ? LogicalNames.spelled(name) : timeCount.type();
    }

    static BigDecimal decimal(String base64, int scale) {
        byte[] bytes = (byte[]) Texts.parse(base64, Type.VARBINARY);
        return (BigDecimal) Values.convert(DecimalBytes.read(bytes, 0, bytes.length, scale), Type.DECIMAL);
    }

    static BigDecimal variableScaleDecimal(JsonParser parser) throws IOException {
        Object[] parts = SCALED_READER.read(parser);
        if (parts[0] instanceof Integer scale && parts[1] instanceof String base64) {
            return decimal(base64, scale);
        }
        throw new BadValueException("an object stands for a decimal only if it has 'scale' and 'value'");
    }

    @Override
    public Hints field(String name) {
        JsonNode field = Stream.concat(Stream.of(name), declared.aliases(name).stream())
                .map(candidate -> fieldOf(schema, candidate))
                .filter(JsonNode::isObject)
                .findFirst()
                .orElse(null);
        return field == null ? declared.field(name) : new ConnectHints(field, declared.field(name));
    }

    @Override
    public Hints element() {
        JsonNode element = schema.has("items") ? schema.path("items") : schema.path("values");
        return element.isObject() ? new ConnectHints(element, declared.element()) : declared.element();
    }

    @Override
    public List<String> aliases(String field) {
        return declared.aliases(field);
    }

    @Override
    public @Nullable Object absent(Field field) {
        return declared.absent(field);
    }

    @Override
    public ValueReading reading(ValueReading standard) {
        Type type = standard.type();
        String name = schema.path("name").asText();
        TimeCount timeCount = LogicalNames.timeCount(name);
        Type spelled = LogicalNames.spelled(name);
        if (type.kind().isNested()) {
            return declared.reading(standard);
        } else if (name.equals(LogicalNames.CONNECT_DECIMAL)) {
            Integer scale =
                    Ints.tryParse(schema.path("parameters").path("scale").asText());
            return standard.withStrings(base64 -> {
                if (scale == null) {
                    throw new BadValueException("the schema in the message gives the decimal no scale");
                }
                return Values.convert(decimal(base64, scale), type);
            });
        } else if (name.equals(LogicalNames.VARIABLE_SCALE_DECIMAL)) {
            return standard.withObjects(parser -> Values.convert(variableScaleDecimal(parser), type));
        } else if (timeCount != null && !type.kind().isNumber()) {
            return standard.withWholeNumbers(count -> Values.convert(timeCount.toValue(count), type));
        } else if (spelled != null && type.kind() != Kind.VARCHAR) {
            return standard.withStrings(text -> Values.convert(LogicalNames.parseZoned(text, spelled), type));
        }
        // The wrapper has said that this is not a decimal in bytes, so a string here holds the number's own digits.
        return type.kind() == Kind.DECIMAL ? standard : declared.reading(standard);
    }
}
