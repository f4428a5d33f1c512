package io.weft.format.key;

import static java.util.Objects.requireNonNull;

import io.weft.format.avro.AvroTypes;
import io.weft.format.avro.Resolution;
import io.weft.format.avro.ValueReader;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.record.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Keys in Avro. Each is read in the schema that it was written with, so no reader's schema is needed. */
public final class AvroKeys {
    private AvroKeys() {}

    /** Reads a key into a list of {@link KeyPart}s. */
    public static ValueReader reader(Schema writer) {
        if (writer.isUnion()) {
            return Resolution.union(writer, AvroKeys::reader);
        }
        Type type = AvroTypes.of(writer);
        ValueReader values = Resolution.of(writer, writer, type);
        return input -> {
            Object value = values.read(input);
            if (!(type instanceof RecordType record)) {
                return List.of(part(null, value, type));
            }
            List<KeyPart> parts = new ArrayList<>(record.size());
            for (int index = 0; index < record.size(); index++) {
                Field field = record.field(index);
                parts.add(part(field.name(), ((Object[]) requireNonNull(value))[index], field.type()));
            }
            return parts;
        };
    }

    /** What a {@link #reader} gave. */
    @SuppressWarnings("unchecked")
    public static List<KeyPart> parts(@Nullable Object read) {
        return (List<KeyPart>) requireNonNull(read);
    }

    private static KeyPart part(@Nullable String name, @Nullable Object value, Type own) {
        return new KeyPart(
                name,
                untyped(value, own),
                type -> type.equals(own) ? requireNonNull(value) : Values.convert(requireNonNull(value), type));
    }

    private static @Nullable Object untyped(@Nullable Object value, Type type) {
        if (value == null || !type.kind().isNested()) {
            return value;
        } else if (type instanceof RecordType record) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            for (int index = 0; index < record.size(); index++) {
                Field field = record.field(index);
                fields.put(field.name(), untyped(((Object[]) value)[index], field.type()));
            }
            return fields;
        } else if (type instanceof Type.ArrayOf array) {
            return ((List<?>) value)
                    .stream().map(element -> untyped(element, array.element())).toList();
        }
        Map<Object, @Nullable Object> entries = new HashMap<>();
        ((Map<?, ?>) value).forEach((key, element) -> entries.put(key, untyped(element, ((Type.MapOf) type).value())));
        return entries;
    }
}
