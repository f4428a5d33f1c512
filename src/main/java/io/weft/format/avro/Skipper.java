package io.weft.format.avro;

import static java.util.Objects.requireNonNull;

import io.weft.format.Limits;
import io.weft.record.BadValueException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Moves past a value without building it. It checks only what is needed to find the value's end. */
public final class Skipper implements ValueReader {
    private final Schema.Type type;
    private final int size;

    /** The fields, branches or element; filled after construction, since a record may be among its own parts. */
    private final Skipper[] parts;

    private Skipper(Schema schema, int parts) {
        this.type = schema.getType();
        this.size = type == Schema.Type.FIXED ? schema.getFixedSize() : 0;
        this.parts = new Skipper[parts];
    }

    public static Skipper of(Schema schema) {
        return compile(schema, new HashMap<>());
    }

    private static Skipper compile(Schema schema, Map<String, Skipper> records) {
        boolean isRecord = schema.getType() == Schema.Type.RECORD;
        if (isRecord && records.containsKey(schema.getFullName())) {
            return requireNonNull(records.get(schema.getFullName()));
        }
        List<Schema> parts = partsOf(schema);
        Skipper skipper = new Skipper(schema, parts.size());
        if (isRecord) {
            records.put(schema.getFullName(), skipper);
        }
        Arrays.setAll(skipper.parts, index -> compile(parts.get(index), records));
        return skipper;
    }

    static List<Schema> partsOf(Schema schema) {
        return switch (schema.getType()) {
            case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
            case UNION -> schema.getTypes();
            case ARRAY -> List.of(schema.getElementType());
            case MAP -> List.of(schema.getValueType());
            default -> List.of();
        };
    }

    @Override
    public @Nullable Object read(AvroInput input) {
        skip(input, 0);
        return null;
    }

    private void skip(AvroInput input, int depth) {
        if (depth > Limits.NESTING) {
            throw new BadValueException("the record nests deeper than the limit of " + Limits.NESTING + " levels");
        }
        switch (type) {
            case NULL, FIXED -> input.take(size);
            case BOOLEAN -> input.readBoolean();
            case INT, LONG, ENUM -> input.skipLong();
            case FLOAT -> input.take(Float.BYTES);
            case DOUBLE -> input.take(Double.BYTES);
            case STRING, BYTES -> input.take(input.readLength());
            case UNION -> parts[input.readIndex(parts.length)].skip(input, depth);
            case RECORD -> {
                for (Skipper field : parts) {
                    field.skip(input, depth + 1);
                }
            }
            case ARRAY, MAP -> skipItems(input, depth + 1);
        }
    }

    private void skipItems(AvroInput input, int depth) {
        for (int count = input.readCount(); count > 0; count = input.readCount()) {
            for (int item = 0; item < count; item++) {
                if (type == Schema.Type.MAP) {
                    input.take(input.readLength());
                }
                parts[0].skip(input, depth);
            }
        }
    }
}
