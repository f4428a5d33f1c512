package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Format;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;

/**
 * Encodes generated rows, on any thread, with none of Weft's code. Values are longs, or text that needs no escaping. An
 * output is checked by comparing its bytes with these, which is much quicker than decoding it.
 */
final class Encoders {
    private Encoders() {}

    static byte[] encode(Format format, Schema schema, Object... values) {
        return format == Format.AVRO
                ? avro(schema, values)
                : json(schema, values).getBytes(UTF_8);
    }

    static String json(Schema schema, Object... values) {
        List<Schema.Field> fields = schema.getFields();
        StringBuilder text = new StringBuilder(32 * values.length);
        for (int i = 0; i < values.length; i++) {
            String quote = values[i] instanceof String ? "\"" : "";
            text.append(i == 0 ? "{\"" : ",\"").append(fields.get(i).name()).append("\":");
            text.append(quote).append(values[i]).append(quote);
        }
        return text.append('}').toString();
    }

    static String csv(Object... values) {
        StringBuilder text = new StringBuilder(16 * values.length);
        for (int i = 0; i < values.length; i++) {
            text.append(i == 0 ? "" : ",").append(values[i] == null ? "" : values[i]);
        }
        return text.toString();
    }

    private static byte[] avro(Schema schema, Object... values) {
        UnsynchronizedByteArrayOutputStream bytes = UnsynchronizedByteArrayOutputStream.builder()
                .setBufferSize(16 * values.length)
                .get();
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
        try {
            for (int i = 0; i < values.length; i++) {
                if (schema.getFields().get(i).schema().isUnion()) {
                    encoder.writeIndex(values[i] == null ? 0 : 1);
                }
                if (values[i] instanceof Long number) {
                    encoder.writeLong(number);
                } else if (values[i] instanceof String text) {
                    encoder.writeString(text);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return bytes.toByteArray();
    }
}
