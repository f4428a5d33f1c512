package io.weft.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.weft.format.Limits;
import io.weft.format.json.JsonSpan;
import io.weft.format.json.ObjectReader;
import io.weft.record.BadValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON that may be in the wrapper which Kafka Connect's JsonConverter writes by default: an object of exactly
 * {@code schema} and {@code payload}. Safe for any number of threads.
 *
 * <p>The schema is often ten times the size of the payload, and is the same in nearly every message of a topic. So the
 * bytes before the payload are compared with those of recent messages, and are parsed only when they are new.
 *
 * @param <T> what a payload is read as
 */
public final class ConnectWrapper<T> {
    static final String SCHEMA = "schema";
    static final String PAYLOAD = "payload";

    private static final byte[] QUOTED_SCHEMA = ('"' + SCHEMA + '"').getBytes(UTF_8);
    private static final byte[] QUOTED_PAYLOAD = ('"' + PAYLOAD + '"').getBytes(UTF_8);
    private static final ObjectMapper TREES = new ObjectMapper();
    private static final int RECENT_PREFIXES = 4;
    private static final int MOST_CACHED_SCHEMAS = 1000;
    private static final int MOST_CACHED_BYTES = 2 * Limits.RECORD_BYTES;

    private final Function<JsonSpan, T> unwrapped;
    private final LoadingCache<String, Optional<Function<JsonSpan, T>>> readers;

    /** The bytes before the payload in recent messages. Entries are replaced in turn. */
    private final AtomicReferenceArray<@Nullable Prefix<T>> recent = new AtomicReferenceArray<>(RECENT_PREFIXES);

    private final AtomicInteger replaced = new AtomicInteger();

    @SuppressWarnings("ArrayRecordComponent") // Prefixes are never compared with each other.
    private record Prefix<T>(byte[] bytes, Function<JsonSpan, T> reader) {}

    /**
     * @param unwrapped reads a message that has no wrapper
     * @param compiler gives the reader of the payloads of a schema, which is an object or JSON's null. The reader must
     *     throw {@link BadValueException} for a span that is not one JSON value. If there is no reader, the message only
     *     looks like a wrapper, and is read whole.
     */
    public ConnectWrapper(
            Function<JsonSpan, T> unwrapped, Function<JsonNode, Optional<Function<JsonSpan, T>>> compiler) {
        this.unwrapped = unwrapped;
        this.readers = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(MOST_CACHED_BYTES)
                .<String, Optional<Function<JsonSpan, T>>>weigher(
                        (schema, reader) -> Math.max(schema.length(), MOST_CACHED_BYTES / MOST_CACHED_SCHEMAS))
                .build(CacheLoader.from(schema -> compiler.apply(tree(schema))));
    }

    /** @throws BadValueException if the message is unreadable */
    public T read(JsonSpan message) {
        if (!message.startsWithMember(QUOTED_SCHEMA) && !message.startsWithMember(QUOTED_PAYLOAD)) {
            return unwrapped.apply(message);
        }
        for (int index = 0; index < RECENT_PREFIXES; index++) {
            Prefix<T> prefix = recent.get(index);
            if (prefix != null && message.startsWith(prefix.bytes()) && message.bytes()[message.to() - 1] == '}') {
                try {
                    return prefix.reader()
                            .apply(JsonSpan.trimmed(
                                    message.bytes(), message.from() + prefix.bytes().length, message.to() - 1));
                } catch (BadValueException unreadable) {
                    // More members may follow the payload, which only parsing the whole message shows.
                    break;
                }
            }
        }
        return parse(message);
    }

    private T parse(JsonSpan message) {
        List<JsonSpan.Member> members = message.members();
        JsonSpan schema = find(members, SCHEMA);
        JsonSpan payload = find(members, PAYLOAD);
        Function<JsonSpan, T> reader =
                members.size() == 2 && schema != null ? readerFor(schema).orElse(null) : null;
        if (reader == null || payload == null) {
            return unwrapped.apply(message);
        }
        T value = reader.apply(payload);
        if (members.get(1).name().equals(PAYLOAD)) {
            byte[] prefix = Arrays.copyOfRange(message.bytes(), message.from(), payload.from());
            recent.set(Math.floorMod(replaced.getAndIncrement(), RECENT_PREFIXES), new Prefix<>(prefix, reader));
        }
        return value;
    }

    Optional<Function<JsonSpan, T>> readerFor(JsonSpan schema) {
        return schema.isObject() || schema.isNull()
                ? readers.getUnchecked(new String(schema.bytes(), schema.from(), schema.to() - schema.from(), UTF_8))
                : Optional.empty();
    }

    /**
     * The value of the member with the name, or null if there is none.
     *
     * @throws BadValueException if the name is repeated
     */
    static @Nullable JsonSpan find(List<JsonSpan.Member> members, String name) {
        JsonSpan found = null;
        for (JsonSpan.Member member : members) {
            if (member.name().equals(name)) {
                if (found != null) {
                    throw ObjectReader.repeated(name);
                }
                found = member.value();
            }
        }
        return found;
    }

    private static JsonNode tree(String validJson) {
        try {
            return TREES.readTree(validJson);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
