package io.weft.format.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.weft.format.avro.LogicalNames;
import io.weft.format.avro.Scalar;
import io.weft.format.avro.Ticks;
import io.weft.format.json.Hints;
import io.weft.format.json.Json;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Type;
import io.weft.record.Values;
import java.io.IOException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Connect's decimals and dates in an event that does not bring its schema. What the topology declares decides their
 * scale and unit; where it does not, the value is refused.
 *
 * @param stored the decimal that the pipe's {@code schema} says the bytes are, if it says so
 */
record UnwrappedHints(Type.@Nullable Decimal stored) implements Hints {
    static final Hints INSTANCE = new UnwrappedHints(null);

    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d++(\\.\\d++)?([eE][+-]?\\d++)?");
    private static final Ticks DAYS = new Ticks(Type.DATE, ChronoUnit.DAYS);
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    @Override
    public Hints knowing(Scalar scalar) {
        return scalar.form() == Scalar.Form.DECIMAL ? new UnwrappedHints((Type.Decimal) scalar.type()) : this;
    }

    @Override
    public Json.Reading<Object> reading(Type type, Json.Reading<Object> standard) {
        return switch (type.kind()) {
            case DECIMAL -> parser -> decimal(parser, (Type.Decimal) type, standard);
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> parser -> temporal(parser, type, standard);
            default -> standard;
        };
    }

    private Object decimal(JsonParser parser, Type.Decimal type, Json.Reading<Object> standard) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            return Values.convert(ConnectHints.variableScaleDecimal(parser), type);
        }
        String text = parser.getText();
        if (!parser.hasToken(JsonToken.VALUE_STRING)
                || text.length() % 4 != 0
                || !BASE64.matcher(text).matches()) {
            return standard.read(parser);
        } else if (stored != null) {
            return Values.convert(ConnectHints.decimal(text, stored.scale()), type);
        }
        boolean isNumber = NUMBER.matcher(text).matches();
        if (!type.isFixed() && isNumber) {
            return standard.read(parser);
        } else if (!type.isFixed()) {
            throw new BadValueException(
                    BadValueException.quote(text) + " is a decimal in Base64, and the event does not"
                            + " give its scale. Declare the column's own DECIMAL(precision,scale) in 'types'");
        } else if (isNumber) {
            throw new BadValueException(BadValueException.quote(text) + " may be a number or a decimal in Base64."
                    + " If the connector writes decimals as text, declare plain DECIMAL in 'types'; if as bytes,"
                    + " declare the field in a 'schema' as Avro's decimal");
        }
        return Values.convert(ConnectHints.decimal(text, type.scale()), type);
    }

    private static Object temporal(JsonParser parser, Type type, Json.Reading<Object> standard) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_STRING)) {
            return LogicalNames.parseZoned(parser.getText(), type);
        } else if (!parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            return standard.read(parser);
        }
        long count = parser.getLongValue();
        // Dates are only ever counted in days. A larger count is a timestamp's, whose unit is not known.
        if (type.kind() == Kind.DATE && count >= -LAST_DAY && count <= LAST_DAY) {
            return DAYS.toValue(count);
        }
        throw new BadValueException(count + " may count milliseconds, microseconds or nanoseconds, and the event does"
                + " not say which. Declare the field in a 'schema' with a logical type such as local-timestamp-micros,"
                + " or turn on the converter's schemas.enable");
    }
}
