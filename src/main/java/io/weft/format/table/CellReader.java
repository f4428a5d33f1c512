package io.weft.format.table;

import io.weft.format.json.JsonText;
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

    CellReader(Type type, Set<String> nulls, NumberSpelling numbers, DateSpelling dates) {
        this.type = type;
        this.kind = type.kind();
        this.nulls = nulls;
        this.numbers = numbers;
        this.dates = dates;
    }

    public Type type() {
        return type;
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
            case BOOLEAN, VARBINARY, VARCHAR -> Texts.parse(stripped, type);
        };
    }
}
