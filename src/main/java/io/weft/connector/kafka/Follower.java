package io.weft.connector.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.reference.Size;
import io.weft.support.Futures;
import io.weft.support.Heartbeat;
import io.weft.support.OutageException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A thread that keeps a {@link Replica} current with a read-committed consumer, and tells how far it has come. */
public final class Follower implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(250);

    /** How often a quiet topic is looked at, and the replica told that it is still current. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    private static final Duration LONGEST_ABSENCE = Duration.ofSeconds(30);

    private final Cluster cluster;
    private final String name;
    private final Replica replica;
    private final Thread thread;

    /** The topic as it was last seen by anyone. */
    private volatile TopicInfo latest;

    private volatile boolean closed;

    // Guarded by this.
    private @Nullable TopicInfo followed;
    private Map<Integer, Long> positions = Map.of();
    private @Nullable Throwable failure;

    public Follower(Cluster cluster, TopicInfo topic, Replica replica) {
        this.cluster = cluster;
        this.name = topic.name();
        this.latest = topic;
        this.replica = replica;
        this.thread = new Thread(this::run, "weft-follow-" + name);
        thread.setDaemon(true);
    }

    public void start() {
        thread.start();
    }

    public TopicInfo topic() {
        return latest;
    }

    public Optional<Size> size() {
        return replica.size();
    }

    public synchronized Map<Integer, Long> positions() {
        return positions;
    }

    /** Tells of the topic as it is now. If it is another one, or has more partitions, the replica is opened again. */
    void observe(TopicInfo topic) {
        latest = topic;
    }

    /**
     * Waits for the replica to have all of the topic before these offsets. It goes by the consumer's position and not
     * by the last record, since transaction markers leave gaps.
     *
     * @return false if the time ran out first
     */
    public synchronized boolean reaches(TopicInfo topic, Map<Integer, Long> ends, Duration time) {
        long deadline = System.nanoTime() + time.toNanos();
        while (!topic.equals(followed) || Offsets.distance(positions, ends) > 0) {
            throwIfFailed();
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException interrupted) {
                throw Futures.cancelled();
            }
        }
        return true;
    }

    public synchronized void throwIfFailed() {
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
        }
    }

    private void run() {
        try (Heartbeat unused = cluster.retrier().heartbeats().watch()) {
            while (!closed) {
                follow(latest);
            }
        } catch (RuntimeException | Error stopped) {
            synchronized (this) {
                failure = stopped instanceof KafkaException kafka ? cluster.explain(kafka) : stopped;
                followed = null;
                notifyAll();
            }
        }
    }

    private void follow(TopicInfo topic) {
        publish(null, Map.of());
        KafkaConsumer<byte[], byte[]> consumer = cluster.newConsumer(Map.of());
        try {
            Map<Integer, Long> current = replica.open(topic);
            publish(topic, current);
            consumer.assign(topic.partitions());
            for (TopicPartition partition : topic.partitions()) {
                consumer.seek(partition, requireNonNull(current.get(partition.partition())));
            }
            long nextHeartbeat = System.nanoTime();
            Instant lastPass = Instant.now();
            while (!closed && topic.equals(latest) && !replica.isOutgrown()) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                Heartbeat.beat();
                Map<Integer, Long> next = new HashMap<>(current);
                records.nextOffsets().forEach((partition, offset) -> next.put(partition.partition(), offset.offset()));
                boolean heartbeat = System.nanoTime() >= nextHeartbeat;
                if (heartbeat) {
                    nextHeartbeat = System.nanoTime() + HEARTBEAT.toNanos();
                    refresh();
                }
                // Tombstones may have come and gone while it was cut off or suspended, which opening it again checks.
                if (Instant.now().isAfter(lastPass.plus(LONGEST_ABSENCE))) {
                    return;
                }
                lastPass = Instant.now();
                if (heartbeat || !next.equals(current)) {
                    replica.apply(records, next);
                    publish(topic, next);
                    current = next;
                }
            }
        } catch (InvalidOffsetException outOfRange) {
            // The topic is cut short or made anew. Opening the replica again sorts out which.
            refresh();
        } finally {
            Cluster.closeNow(consumer);
        }
    }

    /** Blocks through an outage, so that time away is never recorded as time spent following. */
    private void refresh() {
        observe(cluster.retrier()
                .retry(() -> new Topics(cluster)
                        .find(name)
                        .orElseThrow(
                                () -> new OutageException("the topic '" + name + "', which has been deleted", null))));
    }

    private synchronized void publish(@Nullable TopicInfo topic, Map<Integer, Long> reached) {
        followed = topic;
        positions = reached;
        notifyAll();
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread);
    }
}
