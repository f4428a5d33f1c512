package io.weft.merge;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes an input record together with its origin, so that it can be held or routed.
 *
 * <p>Layout: topic, partition, offset, timestamp, key, value, the number of headers, and each one's name and value, as
 * {@link ByteSink} writes them. The caller puts a version of its own in front.
 */
public final class RawRecords {
    private RawRecords() {}

    public static ByteSink write(InputRecord record, ByteSink sink) {
        sink.putText(record.topic())
                .putUnsigned(record.partition())
                .putUnsigned(record.offset())
                .putSigned(record.timestamp())
                .putNullable(record.key())
                .putNullable(record.value())
                .putUnsigned(record.headers().size());
        record.headers().forEach(header -> sink.putText(header.name()).putNullable(header.value()));
        return sink;
    }

    public static InputRecord read(ByteSource source) {
        String topic = source.getText();
        int partition = source.getCount();
        long offset = source.getUnsigned();
        long timestamp = source.getSigned();
        byte[] key = source.getNullable();
        byte[] value = source.getNullable();
        List<InputRecord.Header> headers = new ArrayList<>();
        for (int left = source.getCount(); left > 0; left--) {
            headers.add(new InputRecord.Header(source.getText(), source.getNullable()));
        }
        return new InputRecord(key, value, headers, topic, partition, offset, timestamp);
    }
}
