package io.weft.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.weft.format.json.Hints;
import io.weft.format.json.Json;
import io.weft.format.json.JsonReaders;
import io.weft.format.json.JsonText;
import io.weft.record.Type;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** JSON keys that Connect may have put in its wrapper. */
public final class ConnectKeys {
    private static final String PAYLOAD = "payload";
    private static final Set<String> WRAPPER = Set.of("schema", PAYLOAD);
    private static final Json.Reading<Object> TEXT = JsonReaders.of(Type.VARCHAR, Hints.NONE);

    private ConnectKeys() {}

    /** The JSON of the payload, or the key itself if it is not an object of exactly a schema and a payload. */
    public static byte[] unwrap(byte[] key) {
        return Json.parse(key, parser -> {
            if (!parser.hasToken(JsonToken.START_OBJECT)) {
                parser.skipChildren();
                return key;
            }
            Set<String> names = new HashSet<>();
            byte[] payload = key;
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                names.add(name);
                parser.nextToken();
                payload = name.equals(PAYLOAD) ? copy(parser) : payload;
                parser.skipChildren();
            }
            return names.equals(WRAPPER) ? payload : key;
        });
    }

    private static byte[] copy(JsonParser parser) throws IOException {
        boolean isString = parser.hasToken(JsonToken.VALUE_STRING);
        String text = (String) TEXT.read(parser);
        return (isString ? JsonText.write(text, Type.VARCHAR) : text).getBytes(UTF_8);
    }
}
