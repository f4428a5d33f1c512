package io.weft.runtime.streams;

import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Converts between the records of Kafka Streams and those of the merge. */
final class Records {
    private Records() {}

    static InputRecord input(Record<byte[], byte[]> record, ProcessorContext<?, ?> context) {
        RecordMetadata origin = context.recordMetadata().orElseThrow();
        Header[] all = record.headers().toArray();
        List<InputRecord.Header> headers = all.length == 0
                ? List.of()
                : Stream.of(all)
                        .map(header -> new InputRecord.Header(header.key(), header.value()))
                        .toList();
        return new InputRecord(
                record.key(),
                record.value(),
                headers,
                origin.topic(),
                origin.partition(),
                origin.offset(),
                record.timestamp());
    }

    /** The message as a record with the timestamp and the headers of its input record. */
    static Record<byte[], byte[]> output(Message message, InputRecord input) {
        Headers headers = null;
        if (!input.headers().isEmpty()) {
            headers = new RecordHeaders();
            for (InputRecord.Header header : input.headers()) {
                headers.add(header.name(), header.value());
            }
        }
        return new Record<>(message.key(), message.value(), input.timestamp(), headers);
    }
}
