package io.weft.format.key;

import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One field of a key that is a record, or the whole of any other key.
 *
 * @param name null for a whole key
 * @param value as the key itself tells it; a nested record is a map, and an array a list
 * @param converter gives the value in a type, or throws {@link BadValueException}
 */
public record KeyPart(@Nullable String name, @Nullable Object value, Function<Type, Object> converter) {
    /** The value in the type, or null if it is null or does not fit. */
    @Nullable
    Object as(Type type) {
        try {
            return value == null ? null : converter.apply(type);
        } catch (BadValueException unfit) {
            return null;
        }
    }
}
