package io.weft.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import io.weft.format.KeyDecoder;
import io.weft.format.KeyEncoder;
import io.weft.format.avro.AvroEncoder;
import io.weft.format.avro.AvroTypes;
import io.weft.format.avro.Resolution;
import io.weft.format.debezium.ConnectKeys;
import io.weft.format.json.Hints;
import io.weft.format.json.Json;
import io.weft.format.json.JsonReaders;
import io.weft.format.json.JsonWriter;
import io.weft.format.json.SchemaHints;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.support.Position;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Kafka keys as text, JSON or Avro. */
final class Keys {
    private Keys() {}

    private record Decoder(Type type, Function<byte[], @Nullable Object> decoding) implements KeyDecoder {
        @Override
        public @Nullable Object decode(byte[] key) {
            try {
                return decoding.apply(key);
            } catch (BadValueException fault) {
                throw fault.within("the Kafka key");
            }
        }
    }

    static KeyDecoder textDecoder() {
        return new Decoder(Type.VARCHAR, key -> {
            if (!Utf8.isWellFormed(key)) {
                throw new BadValueException("it is not UTF-8 text. Set 'keyFormat' to the format that it has");
            }
            return new String(key, UTF_8);
        });
    }

    /** With no schema the key is text: a string's content, and the JSON of anything else. */
    static KeyDecoder jsonDecoder(@Nullable Schema schema, boolean mayBeWrapped) {
        Type type = schema == null ? Type.VARCHAR : AvroTypes.of(schema);
        Json.Reading<Object> reading =
                JsonReaders.of(type, schema == null ? Hints.NONE : new SchemaHints(schema, Hints.NONE));

        return new Decoder(type, key -> Json.parseNullable(mayBeWrapped ? ConnectKeys.unwrap(key) : key, reading));
    }

    static KeyDecoder avroDecoder(Schema schema, Framer framer) {
        Type type = AvroTypes.of(schema);
        return new Decoder(type, framer.decoder(schema, writer -> Resolution.of(writer, schema, type)));
    }

    static KeyEncoder textEncoder(Type type) {
        return type.kind().isNested()
                ? new JsonWriter(type, Hints.NONE)::toBytes
                : key -> Texts.format(key).getBytes(UTF_8);
    }

    static KeyEncoder jsonEncoder(@Nullable Schema schema, Type type, Position position) {
        if (schema == null) {
            return new JsonWriter(type, Hints.NONE)::toBytes;
        }
        Framer bare = new Framer.Bare(true);
        KeyEncoder encoder = avroEncoder(schema, bare, type, position);
        KeyDecoder decoder = avroDecoder(schema, bare);
        JsonWriter writer = new JsonWriter(decoder.type(), new SchemaHints(schema, Hints.NONE));
        return key -> writer.toBytes(decoder.decode(encoder.encode(key)));
    }

    /** A plain value fills a record of one field, which is how most connectors key their topics. */
    static KeyEncoder avroEncoder(Schema schema, Framer framer, Type type, Position position) {
        RecordType wrapper =
                !type.kind().isNested() && AvroTypes.of(schema) instanceof RecordType record && record.size() == 1
                        ? RecordType.of(new Field(record.field(0).name(), type))
                        : null;
        AvroEncoder encoder = new AvroEncoder(wrapper == null ? type : wrapper, schema, position);
        Supplier<byte[]> header = framer.header(schema);
        return new KeyEncoder() {
            @Override
            public byte[] encode(Object key) {
                return encoder.encode(header.get(), wrapper == null ? key : new Object[] {key});
            }

            @Override
            public void prepare() {
                requireNonNull(header.get());
            }
        };
    }
}
