package io.weft.runtime.replay;

import io.weft.merge.reject.RejectSource;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.runtime.replay.InputPasses.RejectOffset;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Where the rejects of one record are in the rejects topic.
 *
 * @param last the last time that the record was rejected
 * @param newest the same, or a later copy of that reject which a replay has carried over
 * @param timestamp of the newest
 * @param onlyCopies whether none of them is an original
 */
record RecordRejects(
        RejectSource source,
        RejectOffset first,
        RejectOffset last,
        RejectOffset newest,
        long timestamp,
        boolean onlyCopies) {
    private static final String COPY_HEADER = "weft.carried-over";

    private static final int TOPIC = 0;
    private static final int FILE = 1;
    private static final int DATABASE = 2;
    private static final int GROUP = 3;

    static RecordRejects of(RejectSource source, ConsumerRecord<byte[], byte[]> message) {
        RejectOffset place = new RejectOffset(message.partition(), message.offset());
        boolean copy = message.headers().lastHeader(COPY_HEADER) != null;
        return new RecordRejects(source, place, place, place, message.timestamp(), copy);
    }

    static ProducerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> message) {
        ProducerRecord<byte[], byte[]> copy =
                new ProducerRecord<>(message.topic(), message.partition(), message.key(), message.value());
        copy.headers().add(COPY_HEADER, new byte[0]);
        return copy;
    }

    /** @param next a single reject, which was read after these */
    RecordRejects followedBy(RecordRejects next) {
        // One record's rejects share a key, so they are in two partitions only if the topic has been given more.
        if (next.newest.partition() != newest.partition() && next.timestamp < timestamp) {
            return this;
        }
        return new RecordRejects(
                source,
                first,
                next.onlyCopies ? last : next.last,
                next.newest,
                next.timestamp,
                onlyCopies && next.onlyCopies);
    }

    /** A single reject as bytes, for the sort. They last only as long as the command, so there is no version. */
    byte[] encode() {
        ByteSink sink = new ByteSink(64)
                .putUnsigned(newest.partition())
                .putUnsigned(newest.offset())
                .putSigned(timestamp)
                .put(onlyCopies ? 1 : 0);
        if (source instanceof RejectSource.TopicRecord record) {
            sink.put(TOPIC)
                    .putText(record.topic())
                    .putSigned(record.partition())
                    .putSigned(record.offset());
        } else if (source instanceof RejectSource.FileRow row) {
            sink.put(FILE).putText(row.path());
        } else if (source instanceof RejectSource.DatabaseRow row) {
            sink.put(DATABASE).putText(row.database());
        } else {
            sink.put(GROUP);
        }
        return sink.toArray();
    }

    static RecordRejects decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        RejectOffset place = new RejectOffset(in.getCount(), in.getUnsigned());
        long timestamp = in.getSigned();
        boolean copy = in.get() == 1;
        RejectSource source = switch (in.get()) {
            case TOPIC -> new RejectSource.TopicRecord(in.getText(), (int) in.getSigned(), in.getSigned());
            case FILE -> new RejectSource.FileRow(in.getText());
            case DATABASE -> new RejectSource.DatabaseRow(in.getText());
            default -> new RejectSource.GroupRow();
        };
        return new RecordRejects(source, place, place, place, timestamp, copy);
    }
}
