package io.weft.runtime.streams;

import io.weft.connector.kafka.Transactions;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A stream thread's producer, which never commits the offset of a record whose messages are not in the transaction. */
final class OffsetHoldingProducer extends KafkaProducer<byte[], byte[]> {
    OffsetHoldingProducer(Map<String, Object> configuration) {
        super(configuration, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        Map<TopicPartition, OffsetAndMetadata> finished =
                OpenTasks.ofThisThread().committable(offsets);
        if (finished.isEmpty()) {
            // The group coordinator fences a former owner of a partition only when it sends offsets. A transaction that
            // only releases held records has no new ones, so it sends the committed offsets again.
            finished.putAll(BackpressureConsumer.committedOfOpenTasks());
        }
        super.sendOffsetsToTransaction(finished, group);
    }

    @Override
    public void commitTransaction() {
        try {
            super.commitTransaction();
        } catch (KafkaException failure) {
            if (!Transactions.wasLost(failure)) {
                throw failure;
            }
            // Kafka Streams recovers from this exception on the same thread. Any other would replace the thread, and
            // the new one would have to wait for the session of the old one to time out.
            ProducerFencedException fenced = new ProducerFencedException("The broker has aborted the transaction.");
            fenced.initCause(failure);
            throw fenced;
        }
        OpenTasks.ofThisThread().committed();
    }
}
