package io.weft.format.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.KeyDecoder;
import io.weft.format.KeyEncoder;
import io.weft.format.KeyFormat;
import io.weft.format.MessageSettings;
import io.weft.format.json.Hints;
import io.weft.format.json.JsonWriter;
import io.weft.record.Texts;
import io.weft.record.Type;

/** Keys as plain text. Each key is identified by its own bytes, and a nested value is written as JSON. */
public final class TextKeyFormat implements KeyFormat {
    @Override
    public KeyDecoder keyDecoder(MessageSettings settings) {
        return KeyDecoders.ofText("text", (pipe, keyField) -> key -> null);
    }

    @Override
    public KeyEncoder keyEncoder(MessageSettings settings, Type type) {
        return type.kind().isNested()
                ? new JsonWriter(type, Hints.NONE)::toBytes
                : key -> Texts.format(key).getBytes(UTF_8);
    }
}
