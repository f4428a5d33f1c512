package io.weft.format.xlsx;

import io.weft.format.table.CellReader;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * A cell that is not empty.
 *
 * @param stored the cell's content as the XML has it
 */
record Cell(Content content, String stored, NumberFormat format, boolean from1904) {
    enum Content {
        TEXT,
        NUMBER,
        BOOLEAN,
        ISO_DATE,
        ERROR,
        /** A formula that no spreadsheet has calculated yet. */
        NO_RESULT
    }

    /** The cell as text for a header or a reject. It never fails, even for a cell that has no valid value. */
    String text() {
        try {
            return content == Content.ERROR || content == Content.NO_RESULT ? stored : spell(value());
        } catch (BadValueException notValid) {
            return stored;
        }
    }

    /** {@code dateFormat} and {@code decimalSeparator} apply only to text. Other cells store their type and value. */
    @Nullable
    Object read(CellReader reader) {
        Kind kind = reader.type().kind();
        if (content == Content.TEXT) {
            return reader.fromText(stored);
        } else if (reader.isNull(stored)) {
            return null;
        }
        Object value = value();
        if (kind == Kind.VARCHAR || kind == Kind.BOOLEAN) {
            return reader.fromText(spell(value));
        } else if (value instanceof BigDecimal) {
            return kind == Kind.DOUBLE ? Texts.parse(stored, Type.DOUBLE) : readNumber(value, reader);
        }
        return Values.convert(value, reader.type());
    }

    private @Nullable Object readNumber(Object number, CellReader reader) {
        Kind kind = reader.type().kind();
        if (kind.isNumber()) {
            return Values.convert(number, reader.type());
        }
        // Eight digits may spell a date, such as 20240131. A shorter number may be a count of days, but without a
        // date format nothing shows that, so it is refused.
        if (stored.length() < "20240131".length() && kind != Kind.VARBINARY && kind != Kind.INET && !kind.isNested()) {
            throw new BadValueException("the cell has the number " + spell(number) + ", not a value of type "
                    + reader.type() + ". If it is one, give it the format of a date or time in the spreadsheet.");
        }
        return reader.fromText(spell(number));
    }

    private Object value() {
        return switch (content) {
            case TEXT -> stored;
            case BOOLEAN -> Texts.parse(stored, Type.BOOLEAN);
            case ISO_DATE -> isoValue();
            case NUMBER ->
                format.meaning() == NumberFormat.Meaning.NUMBER
                        ? format.number(stored)
                        : SerialDates.read((Double) Texts.parse(stored, Type.DOUBLE), format.meaning(), from1904);
            case ERROR ->
                throw new BadValueException(
                        "the cell has the error " + stored + ". Correct it, or list it in 'nulls' to read it as null.");
            case NO_RESULT ->
                throw new BadValueException("the cell has the formula " + BadValueException.quote(stored)
                        + " but no result. Open the workbook in a spreadsheet and save it again.");
        };
    }

    private Object isoValue() {
        if (!stored.contains("-")) {
            return Texts.parse(Strings.CS.removeStart(stored, "T"), Type.TIME);
        }
        LocalDateTime timestamp = (LocalDateTime) Texts.parse(stored, Type.TIMESTAMP);
        boolean showsNoTime = format.meaning() == NumberFormat.Meaning.DATE || !stored.contains("T");
        return showsNoTime && timestamp.toLocalTime().equals(LocalTime.MIDNIGHT) ? timestamp.toLocalDate() : timestamp;
    }

    private String spell(Object value) {
        return value instanceof BigDecimal number ? format.text(number) : Texts.format(value);
    }
}
