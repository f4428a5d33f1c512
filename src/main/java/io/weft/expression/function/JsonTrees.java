package io.weft.expression.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.Streams;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between JSON text, trees and typed values. A number stays in a tree as it was written, so it is never rounded. */
final class JsonTrees {
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final int MOST_NESTING = 100;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MOST_NESTING)
                    .maxNumberLength(SizeLimits.MOST_CHARACTERS)
                    .maxNameLength(SizeLimits.MOST_CHARACTERS)
                    .maxTokenCount(SizeLimits.MOST_ELEMENTS)
                    .maxDocumentLength(SizeLimits.MOST_CHARACTERS)
                    .build())
            .build();

    private JsonTrees() {}

    /**
     * The tree of a document, or null if the text is not JSON. Of a key that is repeated, the last value counts.
     *
     * @throws BadValueException if it is past a limit. It may be valid, so no ON ERROR clause must stand in for it.
     */
    static @Nullable JsonNode parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            JsonNode root = parser.nextToken() == null ? null : read(parser);
            return parser.nextToken() == null ? root : null;
        } catch (StreamConstraintsException cause) {
            throw new BadValueException(
                    "JSON in a string may have " + SizeLimits.MOST_CHARACTERS + " characters and "
                            + SizeLimits.MOST_ELEMENTS + " keys, values and brackets, and be nested " + MOST_NESTING
                            + " deep",
                    cause);
        } catch (JsonProcessingException invalid) {
            return null;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    static BadValueException notJson(String text) {
        return new BadValueException(BadValueException.quote(text) + " is not JSON");
    }

    private static JsonNode read(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = NODES.objectNode();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    String name = parser.currentName();
                    parser.nextToken();
                    object.set(name, read(parser));
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NULL -> NODES.nullNode();
            default -> number(parser.getText());
        };
    }

    private static JsonNode number(String spelled) {
        return NODES.rawValueNode(new RawValue(spelled));
    }

    /** Compact JSON text. */
    static String write(JsonNode node) {
        String text = wellFormed(node.toString());
        SizeLimits.characters(text.length());
        return text;
    }

    /** JSON can escape half of a surrogate pair, which no output could hold. */
    private static String wellFormed(String text) {
        if (text.chars().anyMatch(unit -> Character.isSurrogate((char) unit))
                && !UTF_8.newEncoder().canEncode(text)) {
            throw new BadValueException("the JSON has a \\u escape that is half of a surrogate pair");
        }
        return text;
    }

    /**
     * The node as a value of the type. A scalar converts as its text would in a CAST, except that bytes are in Base64.
     *
     * @throws BadValueException if it does not fit
     */
    static @Nullable Object toValue(JsonNode node, Type type) {
        if (node.isNull()) {
            return null;
        } else if (type instanceof Type.ArrayOf array && node.isArray()) {
            return Streams.stream(node)
                    .map(element -> toValue(element, array.element()))
                    .toList();
        } else if (type instanceof Type.MapOf map && node.isObject()) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            node.properties()
                    .forEach(entry -> entries.put(wellFormed(entry.getKey()), toValue(entry.getValue(), map.value())));
            return entries;
        } else if (type instanceof RecordType record && node.isObject()) {
            Object[] row = new Object[record.size()];
            for (Map.Entry<String, JsonNode> entry : node.properties()) {
                int index = record.indexOf(entry.getKey());
                if (index >= 0) {
                    row[index] = toValue(entry.getValue(), record.field(index).type());
                }
            }
            return row;
        }
        String text = node instanceof POJONode number
                ? ((RawValue) number.getPojo()).rawValue().toString()
                : node.isContainerNode() ? write(node) : wellFormed(node.asText());
        return type.kind() == Kind.VARBINARY ? Texts.parse(text, type) : Casts.parse(text, type);
    }

    /** The value as a JSON output has it. */
    static JsonNode fromValue(@Nullable Object value, Type type) {
        if (value == null) {
            return NODES.nullNode();
        } else if (type instanceof Type.ArrayOf array) {
            ArrayNode elements = NODES.arrayNode();
            ((List<?>) value).forEach(element -> elements.add(fromValue(element, array.element())));
            return elements;
        } else if (type instanceof Type.MapOf map) {
            ObjectNode entries = NODES.objectNode();
            ((Map<?, ?>) value).forEach((key, entry) -> entries.set((String) key, fromValue(entry, map.value())));
            return entries;
        } else if (type instanceof RecordType record) {
            ObjectNode fields = NODES.objectNode();
            for (int index = 0; index < record.size(); index++) {
                fields.set(
                        record.field(index).name(),
                        fromValue(((Object[]) value)[index], record.field(index).type()));
            }
            return fields;
        } else if (value instanceof Boolean truth) {
            return NODES.booleanNode(truth);
        }
        boolean isNumber = type.kind() == Kind.DECIMAL
                || (value instanceof Number number && Double.isFinite(number.doubleValue()));
        return isNumber ? number(Texts.format(value)) : NODES.textNode(Texts.format(value));
    }
}
