package io.weft.runtime.streams;

import com.google.common.base.Throwables;
import io.weft.connector.kafka.Cluster;
import io.weft.merge.Destination;
import io.weft.merge.Message;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.runtime.RunInput;
import io.weft.support.RunFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stage's groups. From a topic they go in one transaction, with the note that they are written, so a run that
 * is cut short repeats none. A run over a file writes again anyway, and commits as it goes, so that a kill does not keep
 * readers of the output waiting.
 */
public final class GroupPublisher implements AutoCloseable {
    /** The most that brokers allow by default. */
    private static final Duration WHOLE = Duration.ofMinutes(15);

    private static final Duration PIECE = Duration.ofSeconds(30);
    private static final int PIECE_ROWS = 100_000;

    private final Cluster cluster;
    private final String partsTopic;
    private final List<Destination> destinations;
    private final CommittedCounts committedCounts;
    private final boolean whole;
    private final KafkaProducer<byte[], byte[]> producer;
    private PendingCounts uncommitted;
    private boolean open;
    private long sent;

    public GroupPublisher(
            RunInput runInput, String partsTopic, List<Destination> destinations, CommittedCounts committedCounts) {
        this.cluster = runInput.application().cluster();
        this.partsTopic = partsTopic;
        this.destinations = destinations;
        this.committedCounts = committedCounts;
        this.whole = runInput instanceof TopicInput;
        this.uncommitted = committedCounts.newPendingCounts();
        this.producer = cluster.newProducer(Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG, runInput.application().topic("stage"),
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int) (whole ? WHOLE : PIECE).toMillis(),
                ProducerConfig.BATCH_SIZE_CONFIG, StreamsSettings.batchBytes(destinations)));
    }

    /** Aborts what a killed run left open, which nothing could be read past. */
    public void start() {
        attempt(producer::initTransactions);
    }

    public PendingCounts counts() {
        return uncommitted;
    }

    public void send(Message message) {
        cluster.retrier().proceed();
        send(destinations.get(message.destination()).topic(), message.key(), message.value());
        if (!whole && ++sent % PIECE_ROWS == 0) {
            commit();
        }
    }

    public void finish(byte[] note) {
        send(partsTopic, null, note);
        commit();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A send that fails also fails the commit.
    private void send(String topic, byte @Nullable [] key, byte @Nullable [] value) {
        if (!open) {
            attempt(producer::beginTransaction);
            open = true;
        }
        attempt(() -> producer.send(new ProducerRecord<>(topic, key, value)));
    }

    private void commit() {
        attempt(producer::commitTransaction);
        open = false;
        committedCounts.commit(uncommitted);
        uncommitted = committedCounts.newPendingCounts();
    }

    private void attempt(Runnable call) {
        try {
            call.run();
        } catch (KafkaException failure) {
            throw new RunFailedException(
                    "Cannot write the groups to " + cluster.settings() + ": "
                            + Throwables.getRootCause(failure).getMessage() + ". Run again.",
                    failure);
        }
    }

    /** A graceful close aborts the open transaction. */
    @Override
    public void close() {
        producer.close(open ? Duration.ofSeconds(5) : Duration.ZERO);
    }
}
