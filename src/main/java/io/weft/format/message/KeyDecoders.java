package io.weft.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.weft.format.Declaration;
import io.weft.format.Format;
import io.weft.format.KeyDecoder;
import io.weft.format.KeyReader;
import io.weft.format.MessageSettings;
import io.weft.format.avro.AvroSchemas;
import io.weft.format.avro.AvroTypes;
import io.weft.format.avro.Resolution;
import io.weft.format.debezium.AvroEvents;
import io.weft.format.debezium.ConnectHints;
import io.weft.format.debezium.ConnectWrapper;
import io.weft.format.debezium.UnwrappedHints;
import io.weft.format.json.Hints;
import io.weft.format.json.JsonReaders;
import io.weft.format.json.JsonSpan;
import io.weft.format.json.SchemaHints;
import io.weft.format.json.ValueReading;
import io.weft.format.key.AvroKeys;
import io.weft.format.key.FramedKeys;
import io.weft.format.key.JsonKeys;
import io.weft.format.key.KeyParser;
import io.weft.format.key.ParsedKeys;
import io.weft.format.registry.ConfluentFrame;
import io.weft.format.registry.Registry;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads Kafka keys as text, JSON or Avro. */
final class KeyDecoders {
    private KeyDecoders() {}

    private record Decoder(
            Type type, Function<byte[], @Nullable Object> decoding, BiFunction<RecordType, Integer, KeyReader> readers)
            implements KeyDecoder {
        @Override
        public @Nullable Object decode(byte[] key) {
            try {
                return decoding.apply(key);
            } catch (BadValueException fault) {
                throw fault.within("the Kafka key");
            }
        }

        @Override
        public KeyReader reader(RecordType pipe, int keyField) {
            return readers.apply(pipe, keyField);
        }
    }

    /** For {@code keyFormat: text}, under which every key is its own bytes. */
    static KeyDecoder text() {
        return new Decoder(
                Type.VARCHAR,
                KeyDecoders::textOf,
                (pipe, keyField) -> new ParsedKeys(key -> null, "text", pipe, keyField));
    }

    /**
     * For a pipe that states no {@code keyFormat}. {@code _record.key} is text, and rows are identified by the value of
     * the keys that are recognisably JSON or Avro.
     *
     * @param registry null unless the topic's values are framed Avro
     */
    static KeyDecoder detected(MessageSettings settings, @Nullable Registry registry) {
        return new Decoder(Type.VARCHAR, KeyDecoders::textOf, (pipe, keyField) -> {
            JsonKeys json = jsonKeys(settings, null, pipe, keyField);
            KeyParser avro = registry == null ? key -> null : new FramedKeys(registry, settings.topic(), pipe);
            KeyParser parser = key -> {
                if (key.length == 0 || key[0] != 0) {
                    return json.parseIfJson(key, 0);
                }
                // Eight bytes that look like framed JSON are more likely a long.
                return isFramedJson(settings, key) && key.length != Long.BYTES
                        ? json.parseIfJson(key, ConfluentFrame.LENGTH)
                        : avro.parse(key);
            };
            return new ParsedKeys(parser, registry == null ? "detected" : "detected with registry", pipe, keyField);
        });
    }

    private static String textOf(byte[] key) {
        if (!Utf8.isWellFormed(key)) {
            throw new BadValueException("it is not UTF-8 text. Set 'keyFormat' to the format that it has");
        }
        return new String(key, UTF_8);
    }

    /** With no schema, {@code _record.key} is text: the content of a string, and the JSON of anything else. */
    static KeyDecoder json(MessageSettings settings, @Nullable Schema schema) {
        Type type = schema == null ? Type.VARCHAR : AvroTypes.of(schema);
        Hints hints = schema == null ? Hints.NONE : new SchemaHints(schema, Hints.NONE);
        boolean declaresWrapper = type instanceof RecordType record && record.indexOf("payload") >= 0;
        ConnectWrapper<Optional<Object>> wrapper = new ConnectWrapper<>(
                jsonValue(type, hints),
                connect -> declaresWrapper
                        ? Optional.empty()
                        : Optional.of(jsonValue(type, ConnectHints.of(connect, hints))));
        ToIntFunction<byte[]> start = key -> isFramedJson(settings, key) ? ConfluentFrame.LENGTH : 0;
        return new Decoder(
                type,
                key -> wrapper.read(JsonSpan.of(key, start.applyAsInt(key))).orElse(null),
                (pipe, keyField) -> {
                    JsonKeys json = jsonKeys(settings, schema, pipe, keyField);
                    return new ParsedKeys(
                            key -> json.parse(key, start.applyAsInt(key)), "json " + schema, pipe, keyField);
                });
    }

    private static Function<JsonSpan, Optional<Object>> jsonValue(Type type, Hints hints) {
        ValueReading reading = JsonReaders.of(type, hints);
        return json -> json.isNull() ? Optional.empty() : Optional.of(reading.read(json));
    }

    private static boolean isFramedJson(MessageSettings settings, byte[] key) {
        return settings.format() == Format.JSON
                && settings.framing() == MessageSettings.Framing.CONFLUENT
                && ConfluentFrame.idOf(key) > 0;
    }

    /** Without a schema of their own, the key's fields are spelled as the same fields of the value are. */
    private static JsonKeys jsonKeys(
            MessageSettings settings, @Nullable Schema keySchema, RecordType pipe, int keyField) {
        Declaration declaration = settings.declaration();
        Schema schema = keySchema != null || declaration.schema() == null
                ? keySchema
                : AvroSchemas.read(declaration.schema(), declaration.position());
        Hints connect = UnwrappedHints.INSTANCE;
        return new JsonKeys(
                pipe,
                keyField,
                schema == null
                        ? connect
                        : new SchemaHints(AvroEvents.rowOf(schema).orElse(schema), connect));
    }

    static KeyDecoder avro(Schema schema, Framer framer) {
        Type type = AvroTypes.of(schema);
        return new Decoder(
                type, framer.decoder(schema, writer -> Resolution.of(writer, schema, type)), (pipe, keyField) -> {
                    Function<byte[], @Nullable Object> keys = framer.decoder(schema, AvroKeys::reader);
                    String settings = framer instanceof Framer.Bare ? "avro " + schema : "avro";
                    return new ParsedKeys(key -> AvroKeys.parts(keys.apply(key)), settings, pipe, keyField);
                });
    }
}
