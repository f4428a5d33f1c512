package io.weft.format.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.weft.format.Projection;
import io.weft.format.avro.DecimalBytes;
import io.weft.format.avro.LogicalNames;
import io.weft.format.avro.Ticks;
import io.weft.format.json.Hints;
import io.weft.format.json.Json;
import io.weft.format.json.ObjectReader;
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
record ConnectHints(JsonNode schema, Hints declared) implements Hints {
    private static final RecordType SCALED =
            RecordType.of(new Field("scale", Type.INT), new Field("value", Type.VARCHAR));
    private static final ObjectReader SCALED_READER = new ObjectReader(SCALED, Projection.all(SCALED), Hints.NONE);

    /** The schema of a struct's field, or a missing node. */
    static JsonNode fieldOf(JsonNode struct, String name) {
        JsonNode fields = struct.path("fields");
        List<String> names =
                fields.valueStream().map(field -> field.path("field").asText()).toList();
        return fields.path(Names.indexOf(name, names));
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
    public Json.Reading<Object> reading(Type type, Json.Reading<Object> standard) {
        String name = schema.path("name").asText();
        Ticks ticks = LogicalNames.ticks(name);
        Type spelled = LogicalNames.spelled(name);
        if (type.kind().isNested()) {
            return declared.reading(type, standard);
        } else if (name.equals(LogicalNames.CONNECT_DECIMAL)) {
            JsonNode scale = schema.path("parameters").path("scale");
            return on(
                    JsonToken.VALUE_STRING,
                    type,
                    standard,
                    parser -> decimal(parser.getText(), (Integer) Texts.parse(scale.asText(), Type.INT)));
        } else if (name.equals(LogicalNames.VARIABLE_SCALE_DECIMAL)) {
            return on(JsonToken.START_OBJECT, type, standard, ConnectHints::variableScaleDecimal);
        } else if (ticks != null && !type.kind().isNumber()) {
            return on(JsonToken.VALUE_NUMBER_INT, type, standard, parser -> ticks.toValue(parser.getLongValue()));
        } else if (spelled != null && type.kind() != Kind.VARCHAR) {
            return on(
                    JsonToken.VALUE_STRING,
                    type,
                    standard,
                    parser -> LogicalNames.parseZoned(parser.getText(), spelled));
        }
        // The wrapper has said that this is no decimal in bytes, so text here is the number's own digits.
        return type.kind() == Kind.DECIMAL ? standard : declared.reading(type, standard);
    }

    private static Json.Reading<Object> on(
            JsonToken token, Type type, Json.Reading<Object> otherwise, Json.Reading<Object> reading) {
        return parser -> parser.hasToken(token) ? Values.convert(reading.read(parser), type) : otherwise.read(parser);
    }
}
