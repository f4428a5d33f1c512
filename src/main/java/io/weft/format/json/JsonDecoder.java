package io.weft.format.json;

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
    private final @Nullable Key[] expected = new Key[MOST_EXPECTED_KEYS];

    @SuppressWarnings("ArrayRecordComponent") // Keys are never compared with each other.
    private record Key(byte[] quoted, ObjectReader.Target target) {}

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
        int offset = limit - from > Limits.RECORD_BYTES ? Tokens.UNSURE : Tokens.skipMark(bytes, from, limit, '{');
        for (int position = 0; offset < limit; position++) {
            Key key = keyAt(bytes, offset, limit, Math.min(position, MOST_EXPECTED_KEYS - 1));
            if (key == null) {
                return null;
            }
            int start = Tokens.skipMark(bytes, offset + key.quoted().length, limit, ':');
            int end = Tokens.skipValue(bytes, start, limit, 0);
            if (end > limit || !take(key.target(), bytes, start, end, row)) {
                return null;
            }
            offset = Tokens.skipMark(bytes, end, limit, ',');
            if (offset > limit && Tokens.skipMark(bytes, end, limit, '}') == limit) {
                return reader.withDefaults(row);
            }
        }
        return null;
    }

    /** Puts one value into the row, and returns false if the record needs the parser. */
    private boolean take(ObjectReader.Target target, byte[] bytes, int from, int to, JsonRow row) {
        byte first = bytes[from];
        row.sawKey(target.field() >= 0);
        if (target.metadata() >= 0 && first != 'n') {
            boolean isNested = first == '{' || first == '[';
            reader.keepMetadata(
                    row, target, isNested ? Character.toString(first) : new JsonSpan(bytes, from, to).text());
        }
        ValueReading reading = target.reading();
        if (reading == null) {
            return true;
        } else if (row.found[target.field()]++ > 0) {
            return false;
        }
        try {
            row.values[target.field()] = first == 'n' ? null : reading.readValid(bytes, from, to);
            return true;
        } catch (BadValueException unfit) {
            return false;
        }
    }

    private @Nullable Key keyAt(byte[] bytes, int from, int limit, int position) {
        Key key = expected[position];
        if (key != null) {
            int end = from + key.quoted().length;
            if (end <= limit && Arrays.equals(bytes, from, end, key.quoted(), 0, end - from)) {
                return key;
            }
        }
        int end = bytes[from] == '"' ? Tokens.skipValue(bytes, from, limit, 0) : Tokens.UNSURE;
        String name = end - from > LONGEST_KEY ? null : Tokens.unescaped(bytes, from, end);
        if (name == null) {
            return null;
        }
        key = new Key(Arrays.copyOfRange(bytes, from, end), reader.targetOf(name));
        expected[position] = key;
        return key;
    }
}
