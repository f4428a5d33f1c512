package io.weft.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.record.RecordType;
import io.weft.record.RowCodec;
import io.weft.support.RunFailedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the rows of a file or table output for Weft's own topic, in which they wait until their transaction has
 * committed.
 *
 * <p>Layout: the version, four bytes of a hash of the output's type, and the row as {@link RowCodec} writes it.
 */
public final class DrainRows {
    private static final int VERSION = 1;

    private final RowCodec codec;
    private final byte[] head;

    public DrainRows(RecordType type) {
        this.codec = new RowCodec(type);
        this.head = new ByteSink()
                .put(VERSION)
                .put(Hashing.murmur3_32_fixed()
                        .hashString(codec.layout(), UTF_8)
                        .asBytes())
                .toArray();
    }

    public byte[] encode(Object[] row) {
        ByteSink sink = new ByteSink(128).put(head);
        codec.write(row, sink);
        return sink.toArray();
    }

    /** The failure for a row that {@link #decode} does not give. */
    public static RunFailedException otherFields(String output) {
        return new RunFailedException("An unfinished run left rows for the output '" + output
                + "' that have other fields. Finish it with the earlier topology, or run with --from-beginning.");
    }

    /** The row, or null if it was mapped to other fields than the output has now. */
    public Object @Nullable [] decode(byte[] message) {
        return decode(message, new ByteSource(message));
    }

    /** @param source at the start of the message; it is left after the row */
    public Object @Nullable [] decode(byte[] message, ByteSource source) {
        boolean fits = message.length >= head.length && Arrays.equals(message, 0, head.length, head, 0, head.length);
        if (!fits) {
            return null;
        }
        source.skip(head.length);
        return codec.read(source);
    }
}
