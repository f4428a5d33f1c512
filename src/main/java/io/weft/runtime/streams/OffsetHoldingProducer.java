package io.weft.runtime.streams;

import io.weft.connector.kafka.Transactions;
import java.util.HashMap;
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
        Map<TopicPartition, OffsetAndMetadata> finished = new HashMap<>(offsets);
        OpenTask.ON_THIS_THREAD
                .get()
                .forEach((partition, task) -> task.firstUnfinished()
                        .ifPresent(first -> finished.computeIfPresent(
                                partition, (unused, taken) -> new OffsetAndMetadata(first, taken.metadata()))));
        if (finished.isEmpty()) {
            // Only sending offsets fences a zombie, and a task can release held records with no input at all.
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
            // Told this, Kafka Streams recovers in place. A new thread would wait out the old one's session first.
            ProducerFencedException fenced = new ProducerFencedException("The broker has aborted the transaction.");
            fenced.initCause(failure);
            throw fenced;
        }
        OpenTask.ON_THIS_THREAD.get().values().forEach(OpenTask::committed);
    }
}
