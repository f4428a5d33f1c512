package io.weft.format.avro;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.weft.record.Kind;
import io.weft.record.Type;
import org.apache.avro.Schema;

/**
 * What a {@link RecordReader} does with one field of the writer's schema. The common cases are branches of a switch,
 * which costs far less than a call that has many possible targets.
 *
 * @param nullBranch the number of null in a union of null and one more branch, and else -1
 * @param slot the field's index in the row, or -1 if it is skipped
 * @param reader reads the value after the union's number, where the action does not do so itself
 * @param decimalBound above the magnitude of any unscaled number that fits a decimal field
 */
record FieldStep(String name, int nullBranch, int slot, Action action, ValueReader reader, long decimalBound) {
    private static final int DIGITS_OF_A_LONG = 18;

    enum Action {
        SKIP_NUMBER,
        SKIP_BYTES,
        SKIP,
        READ,
        COPY_NUMBER,
        COPY_INT,
        COPY_STRING,
        COPY_DECIMAL,
        COPY_DOUBLE,
        /** Any other value is checked by reading it. */
        COPY
    }

    static FieldStep skipping(Schema.Field field) {
        int nullBranch = nullBranch(field.schema());
        Schema value = nullBranch < 0 ? field.schema() : AvroTypes.withoutNull(field.schema());
        Action action = switch (value.getType()) {
            case INT, LONG, ENUM -> Action.SKIP_NUMBER;
            case STRING, BYTES -> Action.SKIP_BYTES;
            default -> Action.SKIP;
        };
        return new FieldStep(field.name(), nullBranch, -1, action, Skipper.of(value), 0);
    }

    /** @param verbatim whether to hand the bytes over, which is done only if the writer's are laid out as the reader's */
    static FieldStep reading(Schema writer, Schema.Field reader, Type target, boolean verbatim) {
        int nullBranch = reader.schema().isNullable() ? nullBranch(writer) : -1;
        Schema value = nullBranch < 0 ? writer : AvroTypes.withoutNull(writer);
        Scalar scalar = Scalar.of(value);
        boolean copies = verbatim
                && scalar != null
                && scalar.encoding().isPresent()
                && scalar.encoding().equals(Scalar.encodingOf(reader.schema(), target));
        return new FieldStep(
                AvroTypes.nameOf(reader),
                nullBranch,
                reader.pos(),
                copies ? copying(requireNonNull(scalar)) : Action.READ,
                Resolution.of(value, reader.schema(), target),
                target instanceof Type.Decimal decimal
                        ? LongMath.pow(10, Math.min(decimal.precision(), DIGITS_OF_A_LONG))
                        : 0);
    }

    static int nullBranch(Schema schema) {
        if (!schema.isUnion() || schema.getTypes().size() != 2 || !schema.isNullable()) {
            return -1;
        }
        return schema.getTypes().get(0).getType() == Schema.Type.NULL ? 0 : 1;
    }

    private static Action copying(Scalar scalar) {
        return switch (scalar.form()) {
            case STRING -> Action.COPY_STRING;
            case DOUBLE -> Action.COPY_DOUBLE;
            case DECIMAL -> scalar.fixedSize() < 0 ? Action.COPY_DECIMAL : Action.COPY;
            // Every count is a valid date or timestamp, but not every one is a time of day.
            case INT, LONG, TIME_COUNT ->
                scalar.type().kind() == Kind.TIME ? Action.COPY : scalar.isInt() ? Action.COPY_INT : Action.COPY_NUMBER;
            default -> Action.COPY;
        };
    }
}
