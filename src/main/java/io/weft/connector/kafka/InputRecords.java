package io.weft.connector.kafka;

import io.weft.merge.InputRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Turns a consumer's records into those that the merge takes. */
public final class InputRecords {
    private InputRecords() {}

    public static InputRecord of(ConsumerRecord<byte[], byte[]> record) {
        return new InputRecord(
                record.key(),
                record.value(),
                KafkaHeaders.read(record.headers()),
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp());
    }
}
