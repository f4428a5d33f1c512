package io.weft.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.record.Type;
import org.jspecify.annotations.Nullable;

/** Single values as JSON text. For many values of one type, {@link JsonWriter} and {@link JsonReaders} are faster. */
public final class JsonText {
    private JsonText() {}

    public static String write(@Nullable Object value, Type type) {
        return new String(new JsonWriter(type, Hints.NONE).toBytes(value), UTF_8);
    }

    /** @throws BadValueException if the text is not JSON, or its value does not fit the type exactly */
    public static @Nullable Object read(String json, Type type) {
        return Json.parseNullable(json.getBytes(UTF_8), JsonReaders.of(type, Hints.NONE));
    }
}
