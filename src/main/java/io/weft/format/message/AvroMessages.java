package io.weft.format.message;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import io.weft.format.Change;
import io.weft.format.Declaration;
import io.weft.format.MessageDecoder;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.avro.AvroEncoder;
import io.weft.format.avro.AvroRows;
import io.weft.format.avro.AvroSchemas;
import io.weft.format.debezium.AvroEvents;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import io.weft.support.Position;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The values of an Avro topic. */
final class AvroMessages implements MessageSource {
    private final Framer framer;
    private final Schema schema;
    private final boolean enveloped;
    private final AvroRows rows;

    AvroMessages(MessageSettings settings, Framer framer) {
        Declaration declaration = settings.declaration();
        Position position = declaration.position();
        this.framer = framer;
        enveloped = settings.envelope() == MessageSettings.Envelope.DEBEZIUM;
        schema = declaration.schema() == null
                ? AvroSchemas.requireRecord(framer.registered("schema", position), "The topic's schema", position)
                : AvroSchemas.readRecord(declaration.schema(), position);
        Optional<Schema> row = enveloped ? AvroEvents.rowOf(schema) : Optional.of(schema);
        // A frame brings the envelope's schema with each message, so there a file may describe the row alone.
        if (row.isEmpty() && (declaration.schema() == null || framer instanceof Framer.Bare)) {
            throw new ConfigException(
                    position,
                    "With 'envelope: debezium', the schema must be that of the whole event, with the fields 'before',"
                            + " 'after' and 'op'. If the topic's events are already unwrapped, remove 'envelope'.");
        }
        rows = new AvroRows(row.orElse(schema), declaration);
    }

    Schema schema() {
        return schema;
    }

    @Override
    public RecordType type() {
        return rows.type();
    }

    @Override
    public Optional<String> encodingOf(int field) {
        return enveloped ? Optional.empty() : rows.encodingOf(field);
    }

    @Override
    public MessageDecoder decoder(Projection projection) {
        if (enveloped) {
            Function<byte[], @Nullable Object> events =
                    framer.decoder(schema, writer -> AvroEvents.reader(writer, rows, projection));
            return message -> (Change) requireNonNull(events.apply(message));
        }
        Function<byte[], @Nullable Object> records = framer.decoder(schema, writer -> rows.reader(writer, projection));
        return message -> Change.row(AvroRows.row(records.apply(message)));
    }

    static MessageEncoder encoder(MessageSettings settings, Framer framer, Schema schema, RecordType type) {
        Position position = settings.declaration().position();
        if (settings.envelope() == MessageSettings.Envelope.DEBEZIUM) {
            Schema envelope = AvroEvents.rowOf(schema).isPresent() ? schema : AvroEvents.around(schema);
            Function<Object[], byte[]> events = AvroEvents.creating(envelope, type, position);
            return new Encoder(
                    framer.header(envelope),
                    (header, row) -> Bytes.concat(header, events.apply(row)),
                    field -> Optional.empty());
        }
        AvroEncoder records = new AvroEncoder(type, schema, position);
        return new Encoder(framer.header(schema), records::encode, records::encodingOf);
    }

    private record Encoder(
            Supplier<byte[]> header,
            BiFunction<byte[], Object[], byte[]> encoding,
            IntFunction<Optional<String>> encodings)
            implements MessageEncoder {
        @Override
        public byte[] encode(Object[] row) {
            return encoding.apply(header.get(), row);
        }

        @Override
        public Optional<String> encodingOf(int field) {
            return encodings.apply(field);
        }

        @Override
        public void prepare() {
            requireNonNull(header.get());
        }
    }
}
