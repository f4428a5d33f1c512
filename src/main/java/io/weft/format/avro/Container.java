package io.weft.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingInputStream;
import io.weft.format.Limits;
import io.weft.record.BadValueException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** The header and the blocks of an Avro file. A fault is an {@link IOException} whose message can be shown to users. */
final class Container implements Closeable {
    private final long size;
    private final CountingInputStream stream;
    private final BinaryDecoder numbers;
    private final Schema schema;
    private final BlockCodec codec;
    private final byte[] marker;

    @SuppressWarnings("ArrayRecordComponent") // Blocks are large, and never compared.
    record Block(long records, byte[] bytes) {}

    private Container(CountingInputStream stream, long size) throws IOException {
        this.size = size;
        this.stream = stream;
        numbers = DecoderFactory.get().directBinaryDecoder(stream, null);
        if (!Arrays.equals(stream.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
            throw new IOException("it does not begin as an Avro container file does");
        }
        Map<String, String> header = readHeader();
        String codecName = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
        codec = BlockCodec.named(codecName)
                .orElseThrow(() -> new IOException(
                        "its codec " + BadValueException.quote(codecName) + " is not one of Avro's standard codecs"));
        try {
            schema = AvroSchemas.parseWriter(List.of(header.getOrDefault(DataFileConstants.SCHEMA, "")));
        } catch (BadValueException invalid) {
            throw new IOException("its schema is not valid: " + invalid.getMessage(), invalid);
        }
        marker = read(DataFileConstants.SYNC_SIZE);
    }

    static Container open(Path path) throws IOException {
        long size = Files.size(path);
        CountingInputStream stream = new CountingInputStream(new BufferedInputStream(Files.newInputStream(path)));
        try {
            return new Container(stream, size);
        } catch (IOException failure) {
            stream.close();
            throw failure;
        }
    }

    Schema schema() {
        return schema;
    }

    double progress() {
        return Math.min(1, (double) stream.getCount() / size);
    }

    /** Null at the end of the file. */
    @Nullable
    Block nextBlock() throws IOException {
        if (stream.getCount() >= size) {
            return null;
        }
        long records = readNumber();
        byte[] packed = read(readNumber());
        if (records < 0 || records > BlockCodec.MOST_BYTES || !Arrays.equals(read(marker.length), marker)) {
            throw new IOException("a block is damaged");
        }
        return new Block(records, codec.unpack(packed));
    }

    private Map<String, String> readHeader() throws IOException {
        Map<String, String> header = new HashMap<>();
        for (long count = readNumber(); count != 0; count = readNumber()) {
            if (count < 0) {
                readNumber();
            }
            for (long left = count < 0 ? -count : count; left > 0; left--) {
                String key = new String(read(readNumber()), UTF_8);
                byte[] value = read(readNumber());
                if (stream.getCount() > Limits.RECORD_BYTES) {
                    throw new IOException("its header is larger than the limit of " + Limits.RECORD_BYTES + " bytes");
                } else if (key.equals(DataFileConstants.SCHEMA) || key.equals(DataFileConstants.CODEC)) {
                    header.put(key, new String(value, UTF_8));
                }
            }
        }
        return header;
    }

    private long readNumber() throws IOException {
        try {
            return numbers.readLong();
        } catch (EOFException | InvalidNumberEncodingException cause) {
            throw new IOException("it is cut short or damaged", cause);
        }
    }

    private byte[] read(long length) throws IOException {
        if (length < 0 || length > size - stream.getCount()) {
            throw new IOException("it is cut short or damaged");
        } else if (length > BlockCodec.MOST_BYTES) {
            throw BlockCodec.tooLarge();
        }
        byte[] bytes = new byte[(int) length];
        numbers.readFixed(bytes);
        return bytes;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
