package io.weft.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.weft.format.Projection;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Names;
import io.weft.record.RecordType;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects into rows, on any number of threads at once. Keys that nothing uses are passed over undecoded. */
public final class ObjectReader implements Json.Reading<Object[]> {
    private static final int MOST_REMEMBERED_KEYS = 4096;
    private static final int LONGEST_REMEMBERED_KEY = 200;
    private static final byte ALIKE = 1;
    private static final byte EXACT = 2;
    private static final Target UNUSED = new Target(-1, ALIKE, JsonParser::skipChildren);

    private final List<String> names;
    private final Map<String, Integer> aliases = new HashMap<>();
    private final Map<Integer, Json.Reading<Object>> readings = new HashMap<>();
    private final Map<String, Target> targets = new ConcurrentHashMap<>();
    private final int mostTargets;
    private final @Nullable Object[] absent;
    private final boolean hasDefaults;

    /** @param closeness how well the key matches; a key that is spelled like the field outranks one that is only alike */
    record Target(int field, byte closeness, Json.Reading<Object> reading) {}

    public ObjectReader(RecordType type, Projection projection, Hints hints) {
        this(type, projection, hints, reading -> reading);
    }

    /** @param decorator goes around the reading of each field of the row itself, and not of those nested in it */
    public ObjectReader(
            RecordType type, Projection projection, Hints hints, UnaryOperator<Json.Reading<Object>> decorator) {
        names = type.names();
        absent = new Object[type.size()];
        for (int index = 0; index < type.size(); index++) {
            Field field = type.field(index);
            if (projection.used().contains(index)) {
                Json.Reading<Object> reading = decorator.apply(JsonReaders.of(field.type(), hints.field(field.name())));
                readings.put(index, reading);
                targets.put(field.name(), new Target(index, EXACT, reading));
                absent[index] = hints.absent(field);
                for (String alias : hints.aliases(field.name())) {
                    aliases.put(alias, index);
                }
            } else {
                targets.put(field.name(), UNUSED);
            }
        }
        mostTargets = type.size() + MOST_REMEMBERED_KEYS;
        hasDefaults = Arrays.stream(absent).anyMatch(Objects::nonNull);
    }

    @Override
    public Object[] read(JsonParser parser) throws IOException {
        Json.expect(parser, JsonToken.START_OBJECT);
        Object[] row = new Object[absent.length];
        byte[] found = new byte[absent.length];
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            Target target = targetOf(key);
            JsonToken token = parser.nextToken();
            int field = target.field();
            if (field < 0 || found[field] > target.closeness()) {
                parser.skipChildren();
                continue;
            } else if (found[field] == target.closeness()) {
                throw repeated(key);
            }
            found[field] = target.closeness();
            try {
                row[field] =
                        token == JsonToken.VALUE_NULL ? null : target.reading().read(parser);
            } catch (BadValueException fault) {
                throw fault.within(key);
            }
        }
        return withDefaults(row, found);
    }

    /** @param found zero for each field that the object left out */
    Object[] withDefaults(Object[] row, byte[] found) {
        for (int field = 0; hasDefaults && field < row.length; field++) {
            if (found[field] == 0) {
                row[field] = absent[field];
            }
        }
        return row;
    }

    static BadValueException repeated(String key) {
        return new BadValueException("the key " + BadValueException.quote(key) + " is repeated");
    }

    Target targetOf(String key) {
        Target target = targets.get(key);
        if (target == null) {
            int field = aliases.getOrDefault(key, Names.indexOf(key, names));
            Json.Reading<Object> reading = readings.get(field);
            target = reading == null ? UNUSED : new Target(field, ALIKE, reading);
            if (targets.size() < mostTargets && key.length() <= LONGEST_REMEMBERED_KEY) {
                targets.put(key, target);
            }
        }
        return target;
    }
}
