package io.weft.format.message;

import com.google.common.base.Suppliers;
import io.weft.format.Declaration;
import io.weft.format.Format;
import io.weft.format.KeyDecoder;
import io.weft.format.KeyEncoder;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.RegistrySettings;
import io.weft.format.avro.AvroSchemas;
import io.weft.format.avro.DerivedSchemas;
import io.weft.format.registry.Registry;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import io.weft.support.Position;
import io.weft.support.Retrier;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The decoders and encoders of one topology's topics. Each method throws {@link ConfigException} for what the settings
 * get wrong, and asks the registry only for a schema that the topology does not name.
 */
public final class MessageFormats {
    private final @Nullable Supplier<Registry> registry;

    /** The pipes seen so far. Rows that are loaded into one are written in its own schema, not in a derived one. */
    private final Map<MessageSettings, AvroMessages> pipes = new ConcurrentHashMap<>();

    public MessageFormats(@Nullable RegistrySettings settings, Retrier retrier) {
        registry = settings == null ? null : Suppliers.memoize(() -> new Registry(settings, retrier));
    }

    public MessageSource source(MessageSettings settings) {
        if (settings.format() != Format.AVRO) {
            return new JsonMessages(settings);
        }
        AvroMessages messages = new AvroMessages(settings, framer(settings, "value"));
        pipes.put(settings, messages);
        return messages;
    }

    public MessageEncoder encoder(MessageSettings settings, RecordType type) {
        if (settings.format() != Format.AVRO) {
            return JsonMessages.encoder(settings, type);
        }
        Declaration declaration = settings.declaration();
        AvroMessages pipe = pipes.get(settings);
        Schema schema;
        if (declaration.schema() != null) {
            schema = AvroSchemas.readRecord(declaration.schema(), declaration.position());
        } else {
            schema = pipe == null ? DerivedSchemas.of("Record", type) : pipe.schema();
        }
        return AvroMessages.encoder(settings, framer(settings, "value"), schema, type);
    }

    public KeyDecoder keyDecoder(MessageSettings settings) {
        Schema schema = keySchema(settings);
        return switch (settings.keyFormat()) {
            case TEXT ->
                settings.statedKeyFormat() != null
                        ? KeyDecoders.text()
                        : KeyDecoders.detected(
                                settings,
                                settings.format() == Format.AVRO
                                                && framer(settings, "key") instanceof Framer.Confluent confluent
                                        ? confluent.registry()
                                        : null);
            case JSON -> KeyDecoders.json(settings, schema);
            case AVRO -> {
                Framer framer = framer(settings, "key");
                yield KeyDecoders.avro(
                        schema == null
                                ? AvroSchemas.withOpenEnums(framer.registered(
                                        "keySchema", settings.declaration().position()))
                                : schema,
                        framer);
            }
        };
    }

    public KeyEncoder keyEncoder(MessageSettings settings, Type type) {
        Position position = settings.declaration().position();
        Schema schema = keySchema(settings);
        return switch (settings.keyFormat()) {
            case TEXT -> Keys.textEncoder(type);
            case JSON -> Keys.jsonEncoder(schema, type, position);
            case AVRO -> {
                Framer framer = framer(settings, "key");
                if (schema == null && pipes.containsKey(settings) && framer instanceof Framer.Confluent confluent) {
                    schema = confluent.latest(position).orElse(null);
                }
                yield Keys.avroEncoder(
                        schema == null ? DerivedSchemas.of("Key", type) : schema, framer, type, position);
            }
        };
    }

    private static @Nullable Schema keySchema(MessageSettings settings) {
        Position position = settings.declaration().position();
        if (settings.keySchema() != null && settings.keyFormat() == MessageSettings.KeyFormat.TEXT) {
            throw new ConfigException(
                    position, "'keySchema' has no use with text keys. Set 'keyFormat' to avro or json.");
        }
        return settings.keySchema() == null ? null : AvroSchemas.read(settings.keySchema(), position);
    }

    private Framer framer(MessageSettings settings, String part) {
        if (settings.framing() == MessageSettings.Framing.BARE || (settings.framing() == null && registry == null)) {
            return new Framer.Bare(settings.framing() != null);
        } else if (registry == null) {
            throw new ConfigException(
                    settings.declaration().position(),
                    "'framing: confluent' needs a schema registry. Add 'registry' with its 'url' to the topology.");
        }
        return new Framer.Confluent(registry.get(), settings.topic() + "-" + part);
    }
}
