package io.weft.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.RowReader;
import io.weft.plan.InputPlan;
import io.weft.record.BadValueException;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.record.RowCodec;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * A record of a file or a database, on its way through the topic that stands in for that.
 *
 * <p>Layout: a byte of flags, the line, the number, the original's length and bytes, and then the row or, if it is
 * unreadable, the reason. A scratch topic lasts for one run, so there is no version.
 *
 * @param content the row as its {@link RowCodec} has it, or the reason as UTF-8
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes are handed on, never compared.
public record ScratchRecord(long line, long number, boolean last, boolean readable, byte[] original, byte[] content) {
    private static final int LAST = 1;
    private static final int READABLE = 2;

    /** Hands over the message of each record in turn. */
    public static void readAll(RowReader reader, InputPlan input, Consumer<byte[]> messages) throws IOException {
        RowCodec codec = codec(input);
        boolean more = reader.next();
        for (long number = 1; more; number++) {
            ScratchRecord record = of(reader, number, codec);
            more = reader.next();
            messages.accept(record.encode(!more));
        }
    }

    private static ScratchRecord of(RowReader reader, long number, RowCodec codec) {
        try {
            return new ScratchRecord(
                    reader.line(), number, false, true, reader.original(), codec.encode(reader.values()));
        } catch (BadValueException unreadable) {
            byte[] reason = String.valueOf(unreadable.getMessage()).getBytes(UTF_8);
            return new ScratchRecord(reader.line(), number, false, false, reader.original(), reason);
        }
    }

    public static RowCodec codec(InputPlan input) {
        return new RowCodec(input.source().type(), input.projection().used());
    }

    public static ScratchRecord decode(byte[] bytes) {
        ByteSource source = new ByteSource(bytes);
        int flags = source.get();
        return new ScratchRecord(
                source.getUnsigned(),
                source.getUnsigned(),
                (flags & LAST) != 0,
                (flags & READABLE) != 0,
                source.getSized(),
                source.getSized());
    }

    private byte[] encode(boolean asLast) {
        return new ByteSink(original.length + content.length + 40)
                .put((asLast ? LAST : 0) | (readable ? READABLE : 0))
                .putUnsigned(line)
                .putUnsigned(number)
                .putSized(original)
                .putSized(content)
                .toArray();
    }
}
