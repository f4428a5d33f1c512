package io.weft.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.weft.format.Change;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects into rows, on any number of threads at once. The values of unused keys are not decoded. */
public final class ObjectReader implements Json.Reading<Object[]> {
    private static final int MOST_CACHED_KEYS = 4096;
    private static final int LONGEST_CACHED_KEY = 200;
    private static final byte ALIKE = 1;
    private static final byte EXACT = 2;

    private final List<String> names;
    private final Map<String, Integer> aliases = new HashMap<>();
    private final @Nullable ValueReading[] readings;
    private final List<String> metadataKeys;
    private final Predicate<String> isPlaceholder;
    private final Map<String, Target> targets = new ConcurrentHashMap<>();
    private final @Nullable Object[] defaults;
    private final boolean hasDefaults;

    /**
     * What is done with the value of one key.
     *
     * @param field the index of the declared field that the key names, or -1
     * @param closeness a key that is spelled exactly like its field outranks an alias or another letter case
     * @param reading null if the field is not declared or not in use
     * @param metadata the key's index among the metadata keys, or -1
     */
    record Target(int field, byte closeness, @Nullable ValueReading reading, int metadata) {}

    public ObjectReader(RecordType type, Projection projection, Hints hints) {
        this(type, projection, hints, List.of(), text -> false);
    }

    /**
     * @param metadataKeys keys whose text is kept in {@link JsonRow#metadata}, whether or not they are fields
     * @param isPlaceholder finds the strings that are read as {@link Change#UNAVAILABLE}, whatever their field's type
     */
    public ObjectReader(
            RecordType type,
            Projection projection,
            Hints hints,
            List<String> metadataKeys,
            Predicate<String> isPlaceholder) {
        this.names = type.names();
        this.metadataKeys = metadataKeys;
        this.isPlaceholder = isPlaceholder;
        readings = new ValueReading[type.size()];
        defaults = new Object[type.size()];
        for (int index = 0; index < type.size(); index++) {
            Field field = type.field(index);
            if (projection.used().contains(index)) {
                readings[index] = JsonReaders.of(field.type(), hints.field(field.name()));
                defaults[index] = hints.absent(field);
            }
            targets.put(field.name(), new Target(index, EXACT, readings[index], metadataKeys.indexOf(field.name())));
            for (String alias : hints.aliases(field.name())) {
                aliases.put(alias, index);
            }
        }
        hasDefaults = Arrays.stream(defaults).anyMatch(Objects::nonNull);
    }

    @Override
    public Object[] read(JsonParser parser) throws IOException {
        return readRow(parser).values;
    }

    JsonRow readRow(JsonParser parser) throws IOException {
        JsonRow row = newRow();
        for (String key = Json.firstKey(parser); key != null; key = parser.nextFieldName()) {
            Target target = targetOf(key);
            JsonToken token = parser.nextToken();
            int field = target.field();
            row.sawKey(field >= 0);
            if (target.metadata() >= 0 && token != JsonToken.VALUE_NULL) {
                keepMetadata(row, target, parser.getText());
            }
            ValueReading reading = target.reading();
            if (reading == null || row.found[field] > target.closeness()) {
                parser.skipChildren();
                continue;
            } else if (row.found[field] == target.closeness()) {
                throw repeated(key);
            }
            row.found[field] = target.closeness();
            try {
                boolean unavailable = token == JsonToken.VALUE_STRING && isPlaceholder.test(parser.getText());
                row.values[field] =
                        token == JsonToken.VALUE_NULL ? null : unavailable ? Change.UNAVAILABLE : reading.read(parser);
            } catch (BadValueException fault) {
                throw fault.within(key);
            }
        }
        return withDefaults(row);
    }

    JsonRow newRow() {
        return new JsonRow(readings.length);
    }

    void keepMetadata(JsonRow row, Target target, String text) {
        row.setMetadata(target.metadata(), metadataKeys.size(), text);
    }

    JsonRow withDefaults(JsonRow row) {
        for (int field = 0; hasDefaults && field < defaults.length; field++) {
            if (row.found[field] == 0) {
                row.values[field] = defaults[field];
            }
        }
        return row;
    }

    public static BadValueException repeated(String key) {
        return new BadValueException("the key " + BadValueException.quote(key) + " is repeated");
    }

    List<String> names() {
        return names;
    }

    Target targetOf(String key) {
        Target target = targets.get(key);
        if (target == null) {
            int field = aliases.getOrDefault(key, Names.indexOf(key, names));
            target = new Target(field, ALIKE, field < 0 ? null : readings[field], metadataKeys.indexOf(key));
            if (targets.size() < names.size() + MOST_CACHED_KEYS && key.length() <= LONGEST_CACHED_KEY) {
                targets.put(key, target);
            }
        }
        return target;
    }
}
