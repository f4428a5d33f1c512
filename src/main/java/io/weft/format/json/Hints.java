package io.weft.format.json;

import io.weft.format.avro.Scalar;
import io.weft.record.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a schema tells of some JSON beyond its type: other names, defaults, and how values are spelled. */
public interface Hints {
    Hints NONE = new Hints() {};

    default Hints field(String name) {
        return this;
    }

    /** Of the elements of an array, or the values of a map. */
    default Hints element() {
        return this;
    }

    /** Adds to the standard reading of a value the other spellings that the schema allows. */
    default ValueReading reading(ValueReading standard) {
        return standard;
    }

    /**
     * These hints, for a value that the pipe's schema describes too.
     *
     * @param scalar null if the value is nested
     */
    default Hints knowing(@Nullable Scalar scalar) {
        return this;
    }

    default List<String> aliases(String field) {
        return List.of();
    }

    /** The value of a field that an object leaves out. */
    default @Nullable Object absent(Field field) {
        return null;
    }

    /** Whether the record stands for a union, so that its JSON is that of the one field that is set. */
    default boolean isUnion() {
        return false;
    }
}
