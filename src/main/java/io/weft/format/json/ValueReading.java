package io.weft.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON value that is not null into one type. {@link Hints} may replace the standard way to read a string, a
 * whole number or an object, for example to read a string as the Base64 of a decimal.
 */
public final class ValueReading implements Json.Reading<Object> {

    private final Type type;
    private final Kind kind;
    private final Json.Reading<Object> standard;
    private final @Nullable Function<String, Object> strings;
    private final @Nullable LongFunction<Object> wholeNumbers;
    private final Json.@Nullable Reading<Object> objects;

    ValueReading(Type type, Json.Reading<Object> standard) {
        this(type, standard, null, null, null);
    }

    private ValueReading(
            Type type,
            Json.Reading<Object> standard,
            @Nullable Function<String, Object> strings,
            @Nullable LongFunction<Object> wholeNumbers,
            Json.@Nullable Reading<Object> objects) {
        this.type = type;
        this.kind = type.kind();
        this.standard = standard;
        this.strings = strings;
        this.wholeNumbers = wholeNumbers;
        this.objects = objects;
    }

    public Type type() {
        return type;
    }

    public ValueReading withStrings(Function<String, Object> reading) {
        return new ValueReading(type, standard, reading, wholeNumbers, objects);
    }

    public ValueReading withWholeNumbers(LongFunction<Object> reading) {
        return new ValueReading(type, standard, strings, reading, objects);
    }

    public ValueReading withObjects(Json.Reading<Object> reading) {
        return new ValueReading(type, standard, strings, wholeNumbers, reading);
    }

    @Override
    public Object read(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_STRING && strings != null) {
            return strings.apply(parser.getText());
        } else if (token == JsonToken.VALUE_NUMBER_INT && wholeNumbers != null) {
            return wholeNumbers.apply(parser.getLongValue());
        }
        return token == JsonToken.START_OBJECT && objects != null ? objects.read(parser) : standard.read(parser);
    }

    /** @throws BadValueException if the span is not valid JSON, or its value does not fit the type */
    public Object read(JsonSpan span) {
        return Tokens.skipValue(span.bytes(), span.from(), span.to(), 0) == span.to()
                ? readValid(span.bytes(), span.from(), span.to())
                : span.read(this);
    }

    /** Reads a value that {@link Tokens} has validated. Common values are read without the cost of a parser. */
    Object readValid(byte[] bytes, int from, int to) {
        byte first = bytes[from];
        Object value = null;
        if (first == '"') {
            value = string(bytes, from, to);
        } else if (first == 't' || first == 'f') {
            value = kind == Kind.BOOLEAN ? first == 't' : null;
        } else if (first <= '9') {
            value = number(bytes, from, to);
        }
        return value != null ? value : Json.parse(bytes, from, to, this);
    }

    private @Nullable Object string(byte[] bytes, int from, int to) {
        Object time = kind == Kind.VARCHAR ? null : UsualTimes.read(bytes, from + 1, to - 1, kind);
        if (time != null || kind.isNested()) {
            return time;
        }
        String text = Tokens.unescaped(bytes, from, to);
        if (text == null) {
            return null;
        }
        return strings != null ? strings.apply(text) : kind == Kind.VARCHAR ? text : Texts.parse(text, type);
    }

    /** Null unless the number is short, has no exponent, and is of a form that the type takes directly. */
    private @Nullable Object number(byte[] bytes, int from, int to) {
        if (kind == Kind.VARCHAR && wholeNumbers == null) {
            return new String(bytes, from, to - from, ISO_8859_1);
        } else if (to - from > Tokens.DIGITS_OF_A_LONG) {
            return null;
        }
        boolean negative = bytes[from] == '-';
        long digits = 0;
        int scale = 0;
        for (int offset = negative ? from + 1 : from; offset < to; offset++) {
            if (bytes[offset] > '9') {
                return null;
            } else if (bytes[offset] == '.') {
                scale = to - offset - 1;
            } else {
                digits = digits * 10 + (bytes[offset] - '0');
            }
        }
        long unscaled = negative ? -digits : digits;
        if (scale == 0 && wholeNumbers != null) {
            return wholeNumbers.apply(unscaled);
        }
        return switch (kind) {
            case BIGINT -> scale == 0 ? Long.valueOf(unscaled) : null;
            case INT -> scale == 0 && unscaled == (int) unscaled ? Integer.valueOf((int) unscaled) : null;
            case DECIMAL -> Values.convert(BigDecimal.valueOf(unscaled, scale), type);
            case DOUBLE -> NumberInput.parseDouble(new String(bytes, from, to - from, ISO_8859_1), true);
            case REAL -> NumberInput.parseFloat(new String(bytes, from, to - from, ISO_8859_1), true);
            default -> null;
        };
    }
}
