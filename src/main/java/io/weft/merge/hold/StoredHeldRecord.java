package io.weft.merge.hold;

import io.weft.merge.InputRecord;
import io.weft.merge.RawRecords;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.support.RunFailedException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One entry of the store. Its key is eight bytes of a number that rises in the order of holding.
 *
 * <p>Layout of the value: the version, {@value #VERSION}; when it was queued; the number of references that it has
 * missed, and each one's name and time; and the record as {@link RawRecords} has it.
 */
public record StoredHeldRecord(HeldSince hold, InputRecord record) {
    private static final int VERSION = 1;

    public static StoredHeldRecord decode(byte[] value) {
        return decode(value, RawRecords::read);
    }

    /** For a temporary file, whose records may have another layout. */
    public static StoredHeldRecord decode(byte[] value, Function<ByteSource, InputRecord> reader) {
        ByteSource source = new ByteSource(value);
        if (source.get() != VERSION) {
            throw new RunFailedException("The held records were stored by a newer Weft. Run that one.");
        }
        long queuedAt = source.getUnsigned();
        Map<String, Long> missedAt = new HashMap<>();
        for (int left = source.getCount(); left > 0; left--) {
            missedAt.put(source.getText(), source.getUnsigned());
        }
        return new StoredHeldRecord(new HeldSince(queuedAt, missedAt), reader.apply(source));
    }

    public byte[] encode() {
        return encode(RawRecords::write);
    }

    public byte[] encode(BiFunction<InputRecord, ByteSink, ByteSink> writer) {
        ByteSink sink = new ByteSink(record.size() + 96)
                .put(VERSION)
                .putUnsigned(hold.queuedAt())
                .putUnsigned(hold.missedAt().size());
        hold.missedAt().forEach((reference, time) -> sink.putText(reference).putUnsigned(time));
        return writer.apply(record, sink).toArray();
    }
}
