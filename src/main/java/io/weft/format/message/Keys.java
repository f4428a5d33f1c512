package io.weft.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.weft.format.KeyEncoder;
import io.weft.format.avro.AvroEncoder;
import io.weft.format.avro.AvroInput;
import io.weft.format.avro.AvroTypes;
import io.weft.format.avro.Resolution;
import io.weft.format.avro.ValueReader;
import io.weft.format.json.Hints;
import io.weft.format.json.JsonWriter;
import io.weft.format.json.SchemaHints;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.support.Position;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Writes Kafka keys as text, JSON or Avro. */
final class Keys {
    private Keys() {}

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
        Type conformed = AvroTypes.of(schema);
        ValueReader reader = Resolution.of(schema, schema, conformed);
        JsonWriter writer = new JsonWriter(conformed, new SchemaHints(schema, Hints.NONE));
        return key -> writer.toBytes(AvroInput.readWhole(encoder.encode(key), 0, reader));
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
