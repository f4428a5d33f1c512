package io.weft.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.weft.format.Limits;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Collects the kinds of value seen at one path in many JSON records, and gives a type that can read them all. */
final class InferredShape {
    private enum Seen {
        NOTHING,
        BOOLEAN,
        WHOLE,
        DECIMAL,
        ARRAY,
        OBJECT,
        /** Also the fallback for values of mixed kinds, and for objects with too many different keys. */
        TEXT
    }

    private Seen seen = Seen.NOTHING;
    private @Nullable InferredShape element;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final Map<String, Spellings> spellings = new HashMap<>();
    private long objects;

    private record Member(InferredShape shape, Spellings spellings) {}

    /** The keys that differ only by letter case. They are one field, unless some object has two of them. */
    private static final class Spellings {
        private long lastObject;
        private String lastKey = "";
        private boolean distinct;
    }

    /** @param budget how many more keys may be remembered, at all places together */
    void observe(JsonParser parser, AtomicInteger budget) throws IOException {
        JsonToken token = parser.currentToken();
        widen(
                switch (token) {
                    case VALUE_NULL -> Seen.NOTHING;
                    case VALUE_TRUE, VALUE_FALSE -> Seen.BOOLEAN;
                    case VALUE_NUMBER_INT ->
                        parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? Seen.DECIMAL : Seen.WHOLE;
                    case VALUE_NUMBER_FLOAT -> Seen.DECIMAL;
                    case START_ARRAY -> Seen.ARRAY;
                    case START_OBJECT -> Seen.OBJECT;
                    default -> Seen.TEXT;
                });
        if (seen == Seen.TEXT) {
            parser.skipChildren();
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                element().observe(parser, budget);
            }
        } else if (token == JsonToken.START_OBJECT) {
            objects++;
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                observeMember(key, parser, budget);
            }
        }
    }

    private void observeMember(String key, JsonParser parser, AtomicInteger budget) throws IOException {
        if (!members.containsKey(key) && (members.size() >= Limits.COLUMNS || budget.decrementAndGet() < 0)) {
            widen(Seen.TEXT);
        }
        if (seen == Seen.TEXT) {
            parser.skipChildren();
            return;
        }
        Member member = member(key);
        Spellings alike = member.spellings();
        alike.distinct |= alike.lastObject == objects && !alike.lastKey.equals(key);
        alike.lastObject = objects;
        alike.lastKey = key;
        member.shape().observe(parser, budget);
    }

    private Member member(String key) {
        return members.computeIfAbsent(
                key,
                added -> new Member(
                        new InferredShape(),
                        spellings.computeIfAbsent(added.toLowerCase(Locale.ROOT), folded -> new Spellings())));
    }

    private InferredShape element() {
        if (element == null) {
            element = new InferredShape();
        }
        return element;
    }

    private void widen(Seen other) {
        if (other != seen && other != Seen.NOTHING) {
            boolean numbers =
                    (seen == Seen.WHOLE || seen == Seen.DECIMAL) && (other == Seen.WHOLE || other == Seen.DECIMAL);
            seen = seen == Seen.NOTHING ? other : numbers ? Seen.DECIMAL : Seen.TEXT;
        }
    }

    private void absorb(InferredShape other) {
        widen(other.seen);
        if (other.element != null) {
            element().absorb(other.element);
        }
        other.members.forEach((key, theirs) -> {
            member(key).shape().absorb(theirs.shape());
            member(key).spellings().distinct |= theirs.spellings().distinct;
        });
    }

    boolean isText() {
        return seen == Seen.TEXT;
    }

    Type type() {
        return switch (seen) {
            case NOTHING, TEXT -> Type.VARCHAR;
            case BOOLEAN -> Type.BOOLEAN;
            case WHOLE -> Type.BIGINT;
            case DECIMAL -> Type.DECIMAL;
            case ARRAY -> new Type.ArrayOf(element().type());
            case OBJECT -> members.isEmpty() ? new Type.MapOf(Type.VARCHAR) : recordType();
        };
    }

    private RecordType recordType() {
        Map<Spellings, String> firstKeys = new HashMap<>();
        Map<String, InferredShape> fields = new LinkedHashMap<>();
        members.forEach((key, member) -> {
            String name =
                    member.spellings().distinct ? key : firstKeys.computeIfAbsent(member.spellings(), alike -> key);
            fields.merge(name, member.shape(), (first, later) -> {
                first.absorb(later);
                return first;
            });
        });
        return new RecordType(fields.entrySet().stream()
                .map(field -> new Field(field.getKey(), field.getValue().type()))
                .toList());
    }
}
