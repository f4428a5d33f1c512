package io.weft.connector.kafka;

import com.google.common.base.Throwables;
import io.weft.connector.LocalRunContext;
import io.weft.merge.Destination;
import io.weft.support.OutageException;
import java.io.Closeable;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a local run writes to topics and xref lists, and sends it in one transaction at each flush. So the messages
 * of one record appear together and once. No transaction is open while the merge waits for a lookup, and one that the
 * broker aborts is sent again from memory.
 */
final class TopicTransaction implements Closeable {
    private static final int TRANSACTION_TIMEOUT_MILLIS = 30_000;

    /** Short, so that an outage is soon noticed and named. */
    private static final int BLOCKING_MILLIS = 10_000;

    private final Cluster cluster;

    /** It differs from run to run, since several runs of one topology may work on different files at once. */
    private final String id;

    private final List<Destination> destinations = new ArrayList<>();
    private final List<ProducerRecord<byte[], byte[]>> unsent = new ArrayList<>();
    private @Nullable TransactionalProducer producer;
    private boolean committing;

    TopicTransaction(LocalRunContext context) {
        this.cluster = context.cluster();
        this.id = Application.topic(
                context.plan().name(), "run-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
    }

    /** Each topic is announced before its first message, since a producer's batches must fit all of its topics. */
    void include(Destination destination) {
        destinations.add(destination);
        close();
    }

    void add(ProducerRecord<byte[], byte[]> record) {
        unsent.add(record);
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    void commit() {
        if (hasUnsent()) {
            cluster.retrier().retry(this::attempt);
            unsent.clear();
        }
    }

    private boolean attempt() {
        try {
            if (producer == null) {
                producer = new TransactionalProducer(
                        cluster,
                        id,
                        Map.of(
                                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_TIMEOUT_MILLIS,
                                ProducerConfig.MAX_BLOCK_MS_CONFIG, BLOCKING_MILLIS,
                                ProducerConfig.BATCH_SIZE_CONFIG, Tuning.batchBytes(destinations)));
                producer.start();
            }
            if (!committing) {
                unsent.forEach(producer::send);
                committing = true;
            }
            producer.commit();
            committing = false;
            return true;
        } catch (KafkaException failure) {
            // A commit that timed out may have succeeded. Only this producer can find that out, by committing again.
            if (!committing || !(failure instanceof TimeoutException)) {
                committing = false;
                close();
            }
            throw Transactions.wasLost(failure)
                    ? new OutageException(cluster.settings() + ", which aborted a transaction", failure)
                    : cluster.explain(
                            Throwables.getRootCause(failure) instanceof KafkaException cause ? cause : failure);
        }
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close();
            producer = null;
        }
    }
}
