package io.weft.format.infer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.weft.format.debezium.ConnectHints;
import io.weft.format.debezium.ConnectWrapper;
import io.weft.format.json.JsonInference;
import io.weft.format.json.JsonSpan;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Infers the fields of JSON messages, looking inside Connect's wrapper where they have one. */
final class ConnectSamples {
    private final JsonInference inference = new JsonInference();

    /** The types that the wrappers' schemas give, which values alone cannot tell. The latest schema wins. */
    private final Map<String, JsonNode> described = new HashMap<>();

    private final ConnectWrapper<JsonSpan> wrapper = new ConnectWrapper<>(this::observe, schema -> {
        schema.path("fields").forEach(field -> described.put(field.path("field").asText(), field));
        return schema.isNull() || schema.has("fields")
                ? Optional.of(payload -> payload.isNull() ? payload : observe(payload))
                : Optional.empty();
    });

    /** @throws BadValueException if the message is not a JSON object */
    void add(byte[] message) {
        wrapper.read(JsonSpan.of(message, 0));
    }

    private JsonSpan observe(JsonSpan object) {
        inference.observe(Arrays.copyOfRange(object.bytes(), object.from(), object.to()));
        return object;
    }

    /** @throws BadValueException if the objects have too many different keys */
    RecordType type() {
        return refine(inference.type(), name -> described.getOrDefault(name, MissingNode.getInstance()));
    }

    private static RecordType refine(RecordType inferred, Function<String, JsonNode> schemas) {
        return new RecordType(inferred.fields().stream()
                .map(field -> new Field(field.name(), refine(field.type(), schemas.apply(field.name()))))
                .toList());
    }

    private static Type refine(Type inferred, JsonNode schema) {
        Type logical = ConnectHints.logicalType(schema);
        if (logical != null) {
            return logical;
        } else if (inferred instanceof RecordType record) {
            return refine(record, name -> ConnectHints.fieldOf(schema, name));
        } else if (inferred instanceof Type.ArrayOf array) {
            return new Type.ArrayOf(refine(array.element(), schema.path("items")));
        }
        return switch (schema.path("type").asText()) {
            case "boolean" -> Type.BOOLEAN;
            case "int8", "int16", "int32", "int64" -> Type.BIGINT;
            case "float", "double" -> Type.DOUBLE;
            case "bytes" -> Type.VARBINARY;
            default -> inferred;
        };
    }
}
