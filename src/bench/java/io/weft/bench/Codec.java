package io.weft.bench;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.format.Format;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Flat records of text and longs, by the stock libraries and none of Weft's code. It is for one thread. */
final class Codec {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final boolean avro;
    private final Schema schema;
    private final List<Schema.Field> wanted;
    private final GenericDatumReader<GenericRecord> reader;
    private final GenericDatumWriter<GenericRecord> writer;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private BinaryDecoder decoder;
    private BinaryEncoder encoder;

    /** @param names the fields to decode, if not all */
    Codec(Format format, Schema schema, String... names) {
        this.avro = format == Format.AVRO;
        this.schema = schema;
        this.wanted = names.length == 0
                ? schema.getFields()
                : Stream.of(names).map(schema::getField).toList();
        Schema projected = Schema.createRecord(
                schema.getName(),
                null,
                null,
                false,
                wanted.stream()
                        .map(field -> new Schema.Field(field, field.schema()))
                        .toList());
        this.reader = new GenericDatumReader<>(schema, projected, new GenericData().setFastReaderEnabled(true));
        this.writer = new GenericDatumWriter<>(schema);
    }

    byte[] encode(Object... values) {
        try {
            buffer.reset();
            if (avro) {
                GenericRecord record = new GenericData.Record(schema);
                IntStream.range(0, values.length).forEach(i -> record.put(i, values[i]));
                encoder = EncoderFactory.get().binaryEncoder(buffer, encoder);
                writer.write(record, encoder);
                encoder.flush();
            } else {
                try (JsonGenerator json = JSON.createGenerator(buffer)) {
                    json.writeStartObject();
                    for (int i = 0; i < values.length; i++) {
                        json.writeFieldName(schema.getFields().get(i).name());
                        if (values[i] instanceof Long number) {
                            json.writeNumber(number);
                        } else {
                            json.writeString(values[i] == null ? null : values[i].toString());
                        }
                    }
                    json.writeEndObject();
                }
            }
            return buffer.toByteArray();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Object[] decode(byte[] message) {
        try {
            Object[] values = new Object[wanted.size()];
            if (avro) {
                decoder = DecoderFactory.get().binaryDecoder(message, decoder);
                Arrays.setAll(values, reader.read(null, decoder)::get);
            } else {
                JsonNode tree = JSON.readTree(message);
                Arrays.setAll(values, i -> {
                    JsonNode value = tree.path(wanted.get(i).name());
                    return value.isNumber() ? (Object) value.asLong() : value.textValue();
                });
            }
            return values;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
