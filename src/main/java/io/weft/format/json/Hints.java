package io.weft.format.json;

import io.weft.format.avro.Scalar;
import io.weft.record.Field;
import io.weft.record.Type;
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

    /** Reads a value that is not null into the type, from its standard spelling or from another. */
    default Json.Reading<Object> reading(Type type, Json.Reading<Object> standard) {
        return standard;
    }

    /** These hints, for a place that the pipe's schema describes too. */
    default Hints knowing(Scalar scalar) {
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
