package io.weft.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.reference.Size;
import io.weft.runtime.broker.EmbeddedBroker;
import io.weft.store.Checkpoint;
import io.weft.support.Futures;
import io.weft.support.Retrier;
import io.weft.testing.TestTopics;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower and its fence, on a broker whose cleaner is eager, with a replica that the test can hold up at any record. */
class FollowerIT {
    private static final Duration SHORT = Duration.ofSeconds(1);
    private static final Duration LONG = Duration.ofMinutes(1);

    @TempDir
    private static Path folder;

    private static EmbeddedBroker broker;
    private static Cluster cluster;

    private final TestTopics topics = new TestTopics(cluster);
    private final MapReplica replica = new MapReplica();
    private Follower follower;
    private Fence fence;

    private static final class MapReplica implements Replica {
        final Map<String, String> rows = new ConcurrentHashMap<>();
        final List<String> discards = new CopyOnWriteArrayList<>();
        final Semaphore held = new Semaphore(0);
        final Semaphore released = new Semaphore(0);
        volatile Checkpoint checkpoint = Checkpoint.at(Map.of(0, 0L));
        volatile Optional<Duration> tombstoneLife = Optional.empty();
        volatile Supplier<Optional<RuntimeException>> defect = Optional::empty;

        @Override
        public Checkpoint open(TopicInfo topic) {
            return checkpoint;
        }

        /** It stops before each value that begins with "hold", until it is released. */
        @Override
        public boolean apply(Iterable<ConsumerRecord<byte[], byte[]>> records, Checkpoint reached) {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                String value = record.value() == null ? null : new String(record.value(), UTF_8);
                if (value != null && value.startsWith("hold")) {
                    held.release();
                    released.acquireUninterruptibly();
                }
                rows.compute(new String(record.key(), UTF_8), (key, old) -> value);
            }
            checkpoint = reached;
            return true;
        }

        @Override
        public void markCurrent() {}

        @Override
        public void discard(String reason) {
            discards.add(reason);
            rows.clear();
            checkpoint = Checkpoint.at(Map.of(0, 0L));
        }

        @Override
        public Optional<Size> size() {
            return Optional.empty();
        }

        @Override
        public Optional<RuntimeException> defect() {
            return defect.get();
        }

        @Override
        public Optional<Duration> tombstoneLife() {
            return tombstoneLife;
        }
    }

    @BeforeAll
    static void startBroker() {
        broker = start(0);
        cluster = Cluster.connect(
                new ClusterSettings(broker.address(), Map.of("consumer.max.poll.records", "1")),
                Retrier.upTo(LONG),
                true);
    }

    private static EmbeddedBroker start(int port) {
        return EmbeddedBroker.start(folder.resolve("data"), port, Map.of("log.cleaner.backoff.ms", "100"));
    }

    @AfterAll
    static void stopBroker() {
        cluster.close();
        broker.close();
    }

    @AfterEach
    void stopFollower() {
        replica.released.release(100);
        follower.close();
        topics.close();
    }

    private void follow(TopicInfo topic) {
        follower = new Follower(cluster, topic, replica);
        fence = new Fence(cluster, List.of(follower));
        follower.start();
        fence.pass();
    }

    private TopicInfo createCompacted() {
        return topics.create(
                "ref",
                1,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.ms",
                        "100",
                        "min.cleanable.dirty.ratio",
                        "0",
                        "delete.retention.ms",
                        "1000"));
    }

    private void send(String key, String value) {
        topics.add("ref", key, value).flush();
    }

    /** The second record answers the fetch that was already out, so nothing later is read ahead. */
    private void holdReplica() {
        send("first", "hold");
        replica.held.acquireUninterruptibly();
        send("second", "filler");
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
    }

    private void compactUntilGone(String value) {
        await().atMost(LONG).pollInterval(Duration.ofMillis(200)).until(() -> {
            send("roll", "filler");
            return !topics.values("ref").contains(value);
        });
    }

    @Test
    void aFenceDoesNotPassOnAVersionThatCompactionHasMadeStale() {
        TopicInfo topic = createCompacted();
        send("row", "v1");
        follow(topic);
        holdReplica();
        send("row", "v2");
        EndOffsets target = Futures.join(follower.queryEnds());
        send("past the target", "filler");
        send("row", "hold v3");
        compactUntilGone("v2");

        replica.released.release();
        replica.held.acquireUninterruptibly();
        assertThat(replica.rows).containsEntry("row", "v1").containsKey("past the target");
        assertThat(follower.reaches(target, SHORT)).isFalse();

        replica.released.release();
        assertThat(follower.reaches(target, LONG)).isTrue();
        assertThat(replica.rows).containsEntry("row", "hold v3");
    }

    @Test
    void aReplicaThatHasMissedATombstoneIsBuiltAgain() {
        replica.tombstoneLife = Optional.of(SHORT);
        TopicInfo topic = createCompacted();
        send("row", "deleted");
        follow(topic);
        holdReplica();
        send("row", null);
        compactUntilGone(null);

        replica.released.release(100);
        fence.pass();
        assertThat(replica.rows).containsKey("roll").doesNotContainKey("row");
        assertThat(replica.discards).first().asString().contains("tombstones");
    }

    @Test
    void aLateTransactionMarkerIsNotTakenForAMissedTombstone() {
        replica.tombstoneLife = Optional.of(SHORT);
        follow(topics.create("ref", 1));
        holdReplica();
        try (Producer<byte[], byte[]> writer = topics.transactionalProducer()) {
            writer.beginTransaction();
            writer.send(topics.record("ref", "row", "committed"));
            writer.commitTransaction();
        }
        Uninterruptibles.sleepUninterruptibly(SHORT.plusMillis(100));

        replica.released.release();
        fence.pass();
        assertThat(replica.rows).containsEntry("row", "committed");
        assertThat(replica.discards).isEmpty();
    }

    @Test
    void aDefectStopsTheFollowerThoughTheTopicNeverStopsGrowing() {
        follow(topics.create("ref", 1));
        RuntimeException unreadable = new IllegalStateException("unreadable");
        replica.defect = () -> {
            send("busy", "filler");
            return Optional.of(unreadable);
        };
        await().atMost(LONG)
                .untilAsserted(() -> assertThatThrownBy(follower::throwIfFailed).isSameAs(unreadable));
    }

    @Test
    void aFenceWaitsForAnOpenTransactionAndNamesIt() {
        follow(topics.create("ref", 1));
        try (Producer<byte[], byte[]> writer = topics.transactionalProducer()) {
            writer.beginTransaction();
            writer.send(topics.record("ref", "open", "aborted"));
            writer.flush();
            send("behind", "committed");

            CompletableFuture<Void> pass = CompletableFuture.runAsync(fence::pass);
            await().atMost(LONG)
                    .untilAsserted(() -> assertThat(
                                    cluster.retrier().outages().current().keySet())
                            .anyMatch(awaited -> awaited.contains("transaction")));
            assertThat(follower.lag()).isEqualTo(2);
            assertThat(pass).isNotDone();

            writer.abortTransaction();
            assertThat(pass).succeedsWithin(LONG);
        }
        assertThat(replica.rows).isEqualTo(Map.of("behind", "committed"));
    }

    /** The broker comes back with a log that lacks its last records, as a replica does that wins an unclean election. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTruncatedLogIsNoticedThoughItHasGrownBack(boolean whileFollowing) throws IOException {
        TopicInfo topic = topics.create("ref", 1);
        send("kept", "1");
        Path segment = folder.resolve("data").resolve(topic.name() + "-0").resolve("00000000000000000000.log");
        long keptBytes = Files.size(segment);
        send("lost", "2");
        follow(topic);
        if (whileFollowing) {
            send("also lost", "hold");
            replica.held.acquireUninterruptibly();
        } else {
            // The replica's position is then the end of the new log too, so no fetch would show the difference.
            send("also lost", "2");
            fence.pass();
            follower.close();
        }

        broker.close();
        try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            log.truncate(keptBytes);
        }
        Files.delete(folder.resolve("data/.kafka_cleanshutdown"));
        Files.delete(folder.resolve("data/recovery-point-offset-checkpoint"));
        broker = start(HostAndPort.fromString(broker.address()).getPort());
        try (TestTopics fresh = new TestTopics(cluster)) {
            fresh.add(topics.record("ref", "new", "3"))
                    .add(topics.record("ref", "newer", "4"))
                    .flush();
        }

        replica.released.release();
        if (whileFollowing) {
            fence.pass();
        } else {
            follow(topic);
        }
        assertThat(replica.rows).isEqualTo(Map.of("kept", "1", "new", "3", "newer", "4"));
        assertThat(replica.discards).singleElement().asString().contains("leader election");
    }
}
