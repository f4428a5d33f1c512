package io.weft.format.message;

import io.weft.format.MessageDecoder;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.debezium.Events;
import io.weft.format.debezium.JsonEvents;
import io.weft.format.debezium.JsonRecords;
import io.weft.format.json.JsonEncoder;
import io.weft.format.json.JsonFields;
import io.weft.format.json.JsonSpan;
import io.weft.format.registry.ConfluentFrame;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;

/** The values of a JSON topic. A registry does not make them framed: only {@code framing: confluent} does. */
final class JsonMessages implements MessageSource {
    private final MessageSettings settings;
    private final JsonFields fields;

    JsonMessages(MessageSettings settings) {
        this.settings = settings;
        fields = JsonFields.declaredBy(settings.declaration())
                .orElseThrow(() -> new ConfigException(
                        settings.declaration().position(),
                        "The fields of the JSON topic '" + settings.topic()
                                + "' are not known. List them in 'types', as"
                                + " in types: {id: BIGINT, name: VARCHAR}, or set 'schema' to an .avsc file, which"
                                + " 'weft infer --topic' can write."));
    }

    @Override
    public RecordType type() {
        return fields.type();
    }

    @Override
    public MessageDecoder decoder(Projection projection) {
        Events events = new Events(type(), projection, settings.declaration());
        if (settings.envelope() == MessageSettings.Envelope.DEBEZIUM) {
            JsonEvents envelopes = new JsonEvents(fields, projection, events);
            return message -> envelopes.decode(JsonSpan.of(message, startOf(message)));
        }
        JsonRecords records = new JsonRecords(fields, projection, events);
        return message -> records.decode(JsonSpan.of(message, startOf(message)));
    }

    private int startOf(byte[] message) {
        if (settings.framing() == MessageSettings.Framing.CONFLUENT) {
            ConfluentFrame.requireId(message);
            return ConfluentFrame.LENGTH;
        } else if (ConfluentFrame.idOf(message) > 0) {
            throw new BadValueException(
                    "the bytes are not JSON, and begin as Confluent's frame does. Set 'format: avro'"
                            + " and 'registry' if the topic holds Avro, or 'framing: confluent' if it holds framed JSON");
        }
        return 0;
    }

    static MessageEncoder encoder(MessageSettings settings, RecordType type) {
        if (settings.framing() == MessageSettings.Framing.CONFLUENT) {
            throw new ConfigException(
                    settings.declaration().position(),
                    "JSON can be read with Confluent's framing, but not written. Remove 'framing', or set 'format: avro'.");
        }
        JsonEncoder rows = new JsonEncoder(type, settings.declaration());
        return settings.envelope() == MessageSettings.Envelope.DEBEZIUM
                ? row -> JsonEvents.creating(rows.encode(row))
                : rows;
    }
}
