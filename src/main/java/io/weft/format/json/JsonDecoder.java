package io.weft.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.format.Faults;
import io.weft.format.Limits;
import io.weft.format.Projection;
import io.weft.record.BadValueException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole JSON objects from bytes into rows, on any number of threads at once.
 *
 * <p>Setting up a parser costs more than reading a small record, so ordinary records are read straight from their
 * bytes. At the first thing that is rare or wrong, the record is read again by {@link ObjectReader}, which alone decides
 * what is unreadable and says why.
 */
public final class JsonDecoder {
    private static final int MOST_EXPECTED_KEYS = 256;
    private static final int LONGEST_KEY = 200;

    private final ObjectReader reader;

    /**
     * The key last seen at each position of an object, which the next object probably has there too. Threads may race on
     * the array, because each entry is immutable and is compared with the bytes before it is used.
     */
    private final @Nullable ExpectedKey[] expected = new ExpectedKey[MOST_EXPECTED_KEYS];

    public JsonDecoder(JsonFields fields, Projection projection) {
        this(fields.reader(projection, AvroUnions.UNDECLARED));
    }

    public JsonDecoder(ObjectReader reader) {
        this.reader = reader;
    }

    public Object[] decode(byte[] bytes, int from) {
        return decode(bytes, from, bytes.length);
    }

    /** @throws BadValueException unless the bytes are one object that has a declared field and whose values fit */
    public Object[] decode(byte[] bytes, int from, int to) {
        JsonRow row = read(bytes, from, to);
        if (row.isUnrelated()) {
            throw unrelated(new JsonSpan(bytes, from, to));
        }
        return row.values;
    }

    /** @throws BadValueException unless the span is one object whose values fit */
    public JsonRow read(JsonSpan object) {
        return read(object.bytes(), object.from(), object.to());
    }

    /**
     * Reads an object, leaving null in each field whose value does not fit.
     *
     * @throws BadValueException if the span is not one JSON object
     */
    public Object[] readWhatFits(JsonSpan object) {
        JsonRow row = readDirectly(object.bytes(), object.from(), object.to());
        if (row != null) {
            return row.values;
        }
        try {
            return object.read(reader);
        } catch (BadValueException unfit) {
            Object[] values = reader.newRow().values;
            for (JsonSpan.Member member : object.members()) {
                ObjectReader.Target target = reader.targetOf(member.name());
                if (target.reading() != null && !member.value().isNull()) {
                    values[target.field()] = readIfFits(target.reading(), member.value());
                }
            }
            return values;
        }
    }

    private static @Nullable Object readIfFits(ValueReading reading, JsonSpan value) {
        try {
            return reading.read(value);
        } catch (BadValueException unfit) {
            return null;
        }
    }

    /** The fault of an object whose row {@link JsonRow#isUnrelated is unrelated}. */
    public BadValueException unrelated(JsonSpan object) {
        return Faults.noDeclaredField(
                object.members().stream().map(JsonSpan.Member::name).toList(), reader.names());
    }

    /** The index of the declared field that a key names, or -1. */
    public int fieldOf(String key) {
        return reader.targetOf(key).field();
    }

    private JsonRow read(byte[] bytes, int from, int to) {
        JsonRow row = readDirectly(bytes, from, to);
        return row != null ? row : Json.parse(bytes, from, to, reader::readRow);
    }

    /** Null if the record needs the parser. */
    @Nullable
    JsonRow readDirectly(byte[] bytes, int from, int limit) {
        JsonRow row = reader.newRow();
        int offset = limit - from > Limits.RECORD_BYTES
                ? JsonScanner.NEEDS_PARSER
                : JsonScanner.skipMark(bytes, from, limit, '{');
        for (int position = 0; offset < limit; position++) {
            int slot = Math.min(position, MOST_EXPECTED_KEYS - 1);
            ExpectedKey key = expected[slot];
            if (key == null || !key.isAt(bytes, offset, limit)) {
                key = learnKey(bytes, offset, limit, slot);
            }
            if (key == null) {
                return null;
            }
            int start = JsonScanner.skipSpace(bytes, offset + key.length(), limit);
            int end = take(key.target(), bytes, start, limit, row);
            if (end > limit) {
                return null;
            }
            offset = JsonScanner.skipMark(bytes, end, limit, ',');
            if (offset > limit && JsonScanner.skipMark(bytes, end, limit, '}') == limit) {
                return reader.withDefaults(row);
            }
        }
        return null;
    }

    /** Puts one value into the row. Returns the offset after it, or {@link JsonScanner#NEEDS_PARSER} if the record needs the parser. */
    private int take(ObjectReader.Target target, byte[] bytes, int from, int limit, JsonRow row) {
        int first = JsonScanner.at(bytes, from, limit);
        int plainEnd = first == '"' ? JsonScanner.skipPlainText(bytes, from + 1, limit) : limit;
        boolean isPlainText = JsonScanner.at(bytes, plainEnd, limit) == '"';
        int to = isPlainText ? plainEnd + 1 : JsonScanner.skipValue(bytes, from, limit, 0);
        row.sawKey(target.field() >= 0);
        if (target.metadata() >= 0 && first != 'n' && to <= limit) {
            boolean isNested = first == '{' || first == '[';
            reader.keepMetadata(
                    row, target, isNested ? Character.toString(first) : new JsonSpan(bytes, from, to).text());
        }
        ValueReading reading = target.reading();
        if (reading == null || to > limit) {
            return to;
        } else if (row.found[target.field()]++ > 0) {
            return JsonScanner.NEEDS_PARSER;
        }
        try {
            if (isPlainText && reading.takesStringsAsTheyAre()) {
                row.values[target.field()] = new String(bytes, from + 1, to - from - 2, ISO_8859_1);
            } else if (first != 'n') {
                row.values[target.field()] = reading.readValid(bytes, from, to);
            }
            return to;
        } catch (BadValueException unfit) {
            return JsonScanner.NEEDS_PARSER;
        }
    }

    private @Nullable ExpectedKey learnKey(byte[] bytes, int from, int limit, int slot) {
        int end = bytes[from] == '"' ? JsonScanner.skipValue(bytes, from, limit, 0) : JsonScanner.NEEDS_PARSER;
        int valueStart = JsonScanner.skipMark(bytes, end, limit, ':');
        String name = valueStart - from > LONGEST_KEY ? null : JsonScanner.unescaped(bytes, from, end);
        if (name == null) {
            return null;
        }
        ExpectedKey key = new ExpectedKey(Arrays.copyOfRange(bytes, from, valueStart), reader.targetOf(name));
        expected[slot] = key;
        return key;
    }
}
