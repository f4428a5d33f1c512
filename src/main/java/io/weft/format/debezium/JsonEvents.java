package io.weft.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.primitives.Bytes;
import io.weft.format.Change;
import io.weft.format.Limits;
import io.weft.format.Projection;
import io.weft.format.json.Hints;
import io.weft.format.json.Json;
import io.weft.format.json.JsonFields;
import io.weft.format.json.ObjectReader;
import io.weft.record.BadValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decodes change events in JSON, with or without Connect's wrapper of {@code schema} and {@code payload}. */
public final class JsonEvents {
    private static final ObjectMapper TREES = new ObjectMapper();
    private static final int MOST_CACHED_SCHEMA_BYTES = 2 * Limits.RECORD_BYTES;
    private static final byte[] OPENING = "{\"before\":null,\"after\":".getBytes(UTF_8);
    private static final byte[] CLOSING = (",\"op\":\"" + Events.CREATE + "\"}").getBytes(UTF_8);

    private final JsonFields fields;
    private final Projection projection;
    private final ObjectReader unwrapped;

    /** By the text of the wrapper's schema, which is the same in nearly every event of a topic. */
    private final LoadingCache<String, ObjectReader> wrapped = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MOST_CACHED_SCHEMA_BYTES)
            .<String, ObjectReader>weigher(
                    (schema, reader) -> Math.max(schema.length(), MOST_CACHED_SCHEMA_BYTES / 1000))
            .build(CacheLoader.from(this::compile));

    /** Where a value lies in the message. The schema may come after the rows, so they are found first and read later. */
    private record Span(int from, int to) {}

    private static final class Parts {
        private final Set<String> found = new HashSet<>();
        private final Map<String, Span> objects = new HashMap<>();
        private @Nullable String operation;
        private boolean isTombstone;
    }

    public JsonEvents(JsonFields fields, Projection projection) {
        this.fields = fields;
        this.projection = projection;
        this.unwrapped = reader(fields.hints(UnwrappedHints.INSTANCE));
    }

    /** The event that creates a row. */
    public static byte[] creating(byte[] row) {
        return Bytes.concat(OPENING, row, CLOSING);
    }

    public Change decode(byte[] message, int offset) {
        int start = Json.afterByteOrderMark(message, offset, message.length);
        Parts parts = Json.parse(message, start, message.length, parser -> locate(parser, start, new Parts()));
        int width = fields.type().size();
        if (parts.isTombstone && parts.operation == null) {
            return new Change(Change.Action.NONE, new Object[width], null, null);
        }
        Span schema = parts.objects.get("schema");
        ObjectReader reader = schema == null
                ? unwrapped
                : wrapped.getUnchecked(new String(message, schema.from(), schema.to() - schema.from(), UTF_8));
        return Events.toChange(
                parts.operation,
                row(message, parts, Events.BEFORE, reader),
                row(message, parts, Events.AFTER, reader),
                width);
    }

    private static Parts locate(JsonParser parser, int start, Parts parts) throws IOException {
        Json.expect(parser, JsonToken.START_OBJECT);
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
            boolean isPart = switch (key) {
                case "payload", "schema", Events.BEFORE, Events.AFTER, Events.OPERATION -> true;
                default -> false;
            };
            if (isPart && !parts.found.add(key)) {
                throw new BadValueException("the key '" + key + "' is repeated");
            } else if (!isPart || isNull) {
                parts.isTombstone |= key.equals("payload");
                parser.skipChildren();
            } else if (key.equals("payload")) {
                locate(parser, start, parts);
            } else if (key.equals(Events.OPERATION)) {
                parts.operation = parser.getText();
                parser.skipChildren();
            } else if (parser.hasToken(JsonToken.START_OBJECT)) {
                int from = start + (int) parser.currentLocation().getByteOffset() - 1;
                parts.objects.put(
                        key,
                        new Span(
                                from,
                                start
                                        + (int) parser.skipChildren()
                                                .currentLocation()
                                                .getByteOffset()));
            } else {
                throw new BadValueException("'" + key + "' is not a JSON object");
            }
        }
        return parts;
    }

    private static Object @Nullable [] row(byte[] message, Parts parts, String name, ObjectReader reader) {
        Span span = parts.objects.get(name);
        try {
            return span == null ? null : Json.parse(message, span.from(), span.to(), reader);
        } catch (BadValueException fault) {
            throw fault.within(name);
        }
    }

    private ObjectReader compile(String schema) {
        try {
            JsonNode row = ConnectHints.fieldOf(TREES.readTree(schema), Events.AFTER);
            return reader(new ConnectHints(row, fields.hints(UnwrappedHints.INSTANCE)));
        } catch (IOException alreadyParsedOnce) {
            throw new UncheckedIOException(alreadyParsedOnce);
        }
    }

    /** The placeholder is text, whatever type its field is declared with. */
    private ObjectReader reader(Hints hints) {
        return new ObjectReader(
                fields.type(),
                projection,
                hints,
                reading -> parser ->
                        parser.hasToken(JsonToken.VALUE_STRING) && Placeholders.isPlaceholder(parser.getText())
                                ? Change.UNAVAILABLE
                                : reading.read(parser));
    }
}
