package io.weft.format.table;

import io.weft.format.json.IsoTimes;
import io.weft.format.json.JsonText;
import io.weft.format.json.PlainNumbers;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the cells of one column into values of its type. */
public final class CellReader {
    private final Type type;
    private final Kind kind;
    private final Set<String> nulls;
    private final NumberSpelling numbers;
    private final DateSpelling dates;
    /** Whether {@code nulls} has something like {@code -999}, which must not be read as a usual value. */
    private final boolean hasNullWithDigit;

    CellReader(Type type, Set<String> nulls, NumberSpelling numbers, DateSpelling dates) {
        this.type = type;
        this.kind = type.kind();
        this.nulls = nulls;
        this.numbers = numbers;
        this.dates = dates;
        this.hasNullWithDigit = nulls.stream().anyMatch(CellText::hasDigit);
    }

    public Type type() {
        return type;
    }

    public boolean isText() {
        return kind == Kind.VARCHAR;
    }

    /** Whether the bytes are just how a join key spells their value: any text, or digits with no leading zero. */
    public boolean isSpelledAsKey(byte[] bytes, int from, int to) {
        if (kind != Kind.INT && kind != Kind.BIGINT) {
            return isText();
        }
        for (int offset = from; offset < to; offset++) {
            if (bytes[offset] < (offset == from ? '1' : '0') || bytes[offset] > '9') {
                return false;
            }
        }
        return true;
    }

    /** A shortcut for plain numbers and ISO dates. It gives what {@link #fromText} would, or null if it cannot tell. */
    public @Nullable Object fromUsualBytes(byte[] bytes, int from, int to) {
        if (hasNullWithDigit) {
            return null;
        } else if (kind.isNumber()) {
            return PlainNumbers.read(bytes, from, to, type, numbers.pointIsDecimal(type));
        }
        return dates.takesIso(type) ? IsoTimes.read(bytes, from, to, kind) : null;
    }

    public boolean isNull(String text) {
        return !nulls.isEmpty() && nulls.contains(text);
    }

    /** @throws BadValueException if the text spells no value of the type, or could spell two */
    public @Nullable Object fromText(@Nullable String text) {
        if (text == null || isNull(text)) {
            return null;
        }
        if (kind == Kind.VARCHAR) {
            return text;
        }
        String stripped = Spaces.strip(text);
        if (stripped.isEmpty() || isNull(stripped)) {
            return null;
        }
        return switch (kind) {
            case INT, BIGINT, REAL, DOUBLE, DECIMAL -> numbers.parse(stripped, type);
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> dates.parse(stripped, type);
            case ARRAY, MAP, ROW -> JsonText.read(stripped, type);
            case BOOLEAN, VARBINARY, VARCHAR, INET -> Texts.parse(stripped, type);
        };
    }
}
