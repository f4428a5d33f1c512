package io.weft.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Limits;
import io.weft.format.Projection;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole JSON objects from bytes into rows, on any number of threads at once.
 *
 * <p>Setting up a parser costs more than reading a small record, so usual records are read straight from their bytes.
 * At the first thing that is rare or wrong the record is left to {@link ObjectReader}, which alone decides what is
 * unreadable and says why.
 */
public final class JsonDecoder {
    private static final int MOST_EXPECTED_KEYS = 256;
    private static final int LONGEST_KEY = 200;
    private static final int DIGITS_OF_A_LONG = 18;

    private final ObjectReader reader;
    private final Type[] types;

    /** The key last seen at each place of an object. Threads may race on it: a key is immutable, and only a guess. */
    private final @Nullable Key[] expected = new Key[MOST_EXPECTED_KEYS];

    @SuppressWarnings("ArrayRecordComponent") // Keys are never compared with each other.
    private record Key(byte[] quoted, ObjectReader.Target target) {}

    public JsonDecoder(JsonFields fields, Projection projection) {
        reader = fields.reader(projection, Hints.NONE);
        types = fields.type().fields().stream().map(Field::type).toArray(Type[]::new);
    }

    /** @throws BadValueException if the bytes from the offset on are not one object whose values fit */
    public Object[] decode(byte[] bytes, int from) {
        Object[] row = readUsual(bytes, from);
        return row != null ? row : Json.parse(bytes, from, bytes.length, reader);
    }

    /** Null if the record is not usual. */
    Object @Nullable [] readUsual(byte[] bytes, int from) {
        int limit = bytes.length;
        Object[] row = new Object[types.length];
        byte[] found = new byte[types.length];
        int offset = limit > Limits.RECORD_BYTES ? Tokens.UNSURE : Tokens.skipMark(bytes, from, limit, '{');
        for (int place = 0; offset < limit; place++) {
            Key key = keyAt(bytes, offset, Math.min(place, MOST_EXPECTED_KEYS - 1));
            if (key == null) {
                return null;
            }
            int start = Tokens.skipMark(bytes, offset + key.quoted().length, limit, ':');
            int end = Tokens.skipValue(bytes, start, limit, 0);
            int field = key.target().field();
            if (end > limit || (field >= 0 && found[field]++ > 0)) {
                return null;
            } else if (field >= 0 && bytes[start] != 'n') {
                try {
                    row[field] = value(bytes, start, end, key.target());
                } catch (BadValueException unfit) {
                    return null;
                }
            }
            offset = Tokens.skipMark(bytes, end, limit, ',');
            if (offset > limit && Tokens.skipMark(bytes, end, limit, '}') == limit) {
                return reader.withDefaults(row, found);
            }
        }
        return null;
    }

    private @Nullable Key keyAt(byte[] bytes, int from, int place) {
        Key key = expected[place];
        if (key != null) {
            int end = from + key.quoted().length;
            if (end <= bytes.length && Arrays.equals(bytes, from, end, key.quoted(), 0, end - from)) {
                return key;
            }
        }
        int end = bytes[from] == '"' ? Tokens.skipValue(bytes, from, bytes.length, 0) : Tokens.UNSURE;
        String name = end - from > LONGEST_KEY ? null : unescaped(bytes, from, end);
        if (name == null) {
            return null;
        }
        key = new Key(Arrays.copyOfRange(bytes, from, end), reader.targetOf(name));
        expected[place] = key;
        return key;
    }

    /** The content of a string, or null if it has escapes. */
    private static @Nullable String unescaped(byte[] bytes, int from, int to) {
        String text = new String(bytes, from + 1, to - from - 2, UTF_8);
        return text.indexOf('\\') < 0 ? text : null;
    }

    private Object value(byte[] bytes, int from, int to, ObjectReader.Target target) {
        Type type = types[target.field()];
        byte first = bytes[from];
        Object value = null;
        if (first == '"' && !type.kind().isNested()) {
            value = UsualTimes.read(bytes, from + 1, to - 1, type.kind());
            String text = value == null ? unescaped(bytes, from, to) : null;
            value = text == null ? value : Texts.parse(text, type);
        } else if (first == 't' || first == 'f') {
            value = type.kind() == Kind.BOOLEAN ? first == 't' : null;
        } else if (first != '"' && first <= '9') {
            value = number(bytes, from, to, type);
        }
        return value != null ? value : Json.parse(bytes, from, to, target.reading());
    }

    /** Null unless the type takes the number as it is spelled, and that is short and has no exponent. */
    private static @Nullable Object number(byte[] bytes, int from, int to, Type type) {
        if (type.kind() == Kind.VARCHAR) {
            return new String(bytes, from, to - from, UTF_8);
        }
        boolean negative = bytes[from] == '-';
        long digits = 0;
        int scale = 0;
        for (int offset = negative ? from + 1 : from; offset < to; offset++) {
            if (bytes[offset] > '9' || to - from > DIGITS_OF_A_LONG) {
                return null;
            } else if (bytes[offset] == '.') {
                scale = to - offset - 1;
            } else {
                digits = digits * 10 + (bytes[offset] - '0');
            }
        }
        long unscaled = negative ? -digits : digits;
        return switch (type.kind()) {
            case BIGINT -> scale == 0 ? Long.valueOf(unscaled) : null;
            case INT -> scale == 0 && unscaled == (int) unscaled ? Integer.valueOf((int) unscaled) : null;
            case DECIMAL -> Values.convert(BigDecimal.valueOf(unscaled, scale), type);
            case DOUBLE -> Double.valueOf(new String(bytes, from, to - from, UTF_8));
            default -> null;
        };
    }
}
