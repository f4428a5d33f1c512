package io.weft.connector.kafka;

import io.weft.merge.InputRecord;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Turns a consumer's records into those that the merge takes. */
public final class InputRecords {
    private InputRecords() {}

    public static InputRecord of(ConsumerRecord<byte[], byte[]> record) {
        return new InputRecord(
                record.key(),
                record.value(),
                Stream.of(record.headers().toArray())
                        .map(header -> new InputRecord.Header(header.key(), header.value()))
                        .toList(),
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp());
    }
}
