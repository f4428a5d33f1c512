package io.weft.format.avro;

import com.google.common.primitives.Bytes;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** The values of fields that a record leaves out. */
public final class Defaults {
    private Defaults() {}

    /** The field's default, or null if it has none, as a value of the type. */
    public static @Nullable Object valueOf(Schema.Field field, Type type) {
        return field.hasDefaultValue()
                ? AvroInput.readWhole(bytesOf(field), 0, Resolution.of(field.schema(), field.schema(), type))
                : null;
    }

    /** Whether a record may leave the field out. */
    static boolean isOptional(Schema.Field field) {
        return field.hasDefaultValue() || field.schema().isNullable();
    }

    /** The encoding of an {@link #isOptional optional} field that is left out. */
    static byte[] bytesOf(Schema.Field field) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Object value = field.hasDefaultValue() ? GenericData.get().getDefaultValue(field) : null;
            new GenericDatumWriter<>(field.schema())
                    .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException | RuntimeException cause) {
            throw new BadValueException("the default of the field '" + field.name() + "' is not of its type", cause);
        }
        return bytes.toByteArray();
    }

    /** The encoding of the field's default, or else of its zero, for a required field that nothing has a value for. */
    public static byte[] blank(Schema.Field field) {
        return isOptional(field) ? bytesOf(field) : zero(field.schema());
    }

    private static byte[] zero(Schema schema) {
        return switch (schema.getType()) {
            case RECORD ->
                Bytes.concat(schema.getFields().stream().map(Defaults::blank).toArray(byte[][]::new));
            case UNION -> Bytes.concat(new byte[1], zero(schema.getTypes().get(0)));
            case FIXED -> new byte[schema.getFixedSize()];
            case FLOAT -> new byte[Float.BYTES];
            case DOUBLE -> new byte[Double.BYTES];
            default -> new byte[1];
        };
    }
}
