package io.weft.run;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.weft.kafka.Application;
import io.weft.kafka.Cluster;
import io.weft.kafka.Offsets;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.Topics;
import io.weft.load.References;
import io.weft.merge.Destination;
import io.weft.merge.Router;
import io.weft.metrics.Waiting;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.progress.Step;
import io.weft.store.StoreMemory;
import io.weft.stream.Engine;
import io.weft.stream.Intake;
import io.weft.stream.MergeStreams;
import io.weft.stream.MergeTopology;
import io.weft.stream.RouteTopology;
import io.weft.stream.StreamsSettings;
import io.weft.stream.TaskFence;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Kafka Streams side of a run, from its start until the input ends, the rejects are too many, or something fails. */
final class Merging implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Merging.class);
    private static final int WATCH_MILLIS = 20;
    private static final Duration PING = Duration.ofSeconds(5);

    private final RunParts parts;
    private final Plan plan;
    private final Feed feed;
    private final @Nullable Routing routing;
    private final boolean bounded;
    private final Cluster cluster;
    private final Application application;
    private final TopicInfo topic;
    private final Optional<TopicInfo> held;
    private final Closer closer = Closer.create();
    private final List<MergeStreams> started = new ArrayList<>();

    /** Creates the topic of held records, and refuses what it cannot carry on from. */
    Merging(RunParts parts, Feed feed, @Nullable Routing routing, boolean bounded) {
        this.parts = parts;
        this.plan = parts.plan();
        this.feed = feed;
        this.routing = routing;
        this.bounded = bounded;
        this.cluster = feed.application().cluster();
        this.application = routing == null ? feed.application() : routing.merge();
        this.topic = routing == null
                ? new Topics(cluster).require(feed.topic().name(), "the input")
                : routing.offsets().topic();
        this.held = new HeldTopic(application)
                .open(topic.partitionCount(), plan.references().stream().anyMatch(ReferencePlan::waits));
    }

    /** Whether the input now has more partitions than there are of held records, at which Kafka Streams stops. */
    boolean isOutgrown() {
        return held.isPresent()
                && new Topics(cluster).require(topic.name(), "the input").partitionCount() > topic.partitionCount();
    }

    /** @param watch throws if something else that the run needs has failed */
    void run(References references, StoreMemory memory, List<Destination> destinations, Path folder, Runnable watch)
            throws IOException {
        int threads = bounded
                ? Math.min(plan.topology().threads(), topic.partitionCount())
                : plan.topology().threads();
        // Twice the threads, since a batch spends part of its time waiting for the fence and for its workers.
        ExecutorService executor = cluster.patience().pulses().pool("merge", 2 * threads);
        closer.register(executor::shutdownNow);
        Intake intake = new Intake(
                topic.name(),
                routing == null ? feed::original : Router::unwrap,
                bounded && routing == null ? feed.goal() : null,
                held.isPresent() ? references.arrivals() : null,
                references.shares());
        Engine engine = new Engine(
                plan,
                intake,
                references.workers(),
                references.shared(),
                destinations,
                parts.ledger(),
                partition -> new TaskFence(references.fence(), () -> end(partition))::cover,
                executor,
                bounded);
        Path own = held.isPresent() ? HeldTopic.folder(folder, held.get()) : folder;
        MergeStreams streams = start(new MergeStreams(
                MergeTopology.of(engine),
                settings(application, own, threads).properties(destinations, memory),
                routing == null ? feed : routing));
        parts.streams = streams;
        MergeStreams router = routing == null
                ? null
                : start(new MergeStreams(
                        RouteTopology.of(plan, feed.topic().name(), topic.name()),
                        settings(
                                        feed.application(),
                                        folder,
                                        Math.min(threads, feed.topic().partitionCount()))
                                .properties(
                                        List.of(new Destination(
                                                topic.name(),
                                                new Topics(cluster)
                                                        .policy(topic.name())
                                                        .largestMessage(),
                                                false)),
                                        memory),
                        feed));
        BooleanSupplier goesOn = () -> {
            cluster.patience().rest(WATCH_MILLIS);
            watch.run();
            started.forEach(MergeStreams::throwIfFailed);
            return !parts.hasTooManyRejects();
        };
        if (bounded) {
            watchToEnd(streams, router, goesOn);
        } else {
            watchForEver(goesOn);
        }
    }

    private StreamsSettings settings(Application reader, Path folder, int threads) {
        return new StreamsSettings(cluster.settings(), reader.id(), feed.instanceId(), folder, threads, bounded);
    }

    private MergeStreams start(MergeStreams streams) {
        closer.register(streams::close);
        started.add(streams);
        streams.start();
        return streams;
    }

    private Future<Long> end(TopicPartition partition) {
        return cluster.send(admin -> admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .thenApply(end -> end.offset()));
    }

    private void watchToEnd(MergeStreams streams, @Nullable MergeStreams router, BooleanSupplier goesOn) {
        try (Step step = parts.progress().begin("Merging " + plan.input().name())) {
            BooleanSupplier reports = () -> {
                long read = parts.ledger().summary().read();
                step.advance(read - step.records(), (double) read / Math.max(1, feed.backlog()));
                return goesOn.getAsBoolean();
            };
            boolean whole = awaitGoal(new Offsets(cluster, feed.topic()), feed.application(), feed.goal(), reports);
            if (whole && routing != null) {
                requireNonNull(router).close();
                whole = awaitGoal(routing.offsets(), application, routing.goal(), reports);
                routing.trim();
            }
            Waiting waiting = parts.ledger().waiting();
            // A task knows what it holds only once it is restored, and so the count means nothing before all are.
            while (whole
                    && held.isPresent()
                    && !(streams.isSettled() && waiting.currentCount() == 0 && waiting.count() == 0)) {
                whole = reports.getAsBoolean();
            }
            if (whole) {
                step.advance(parts.ledger().summary().read() - step.records(), 1);
                step.complete();
            }
        }
    }

    private static boolean awaitGoal(
            Offsets offsets, Application reader, Map<Integer, Long> goal, BooleanSupplier goesOn) {
        while (Offsets.distance(offsets.committed(reader.id()), goal) > 0) {
            if (!goesOn.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    private void watchForEver(BooleanSupplier goesOn) {
        LOG.info("Merging the topic {}", feed.topic().name());
        for (long pinged = System.nanoTime(); goesOn.getAsBoolean(); ) {
            if (System.nanoTime() - pinged >= PING.toNanos()) {
                // Kafka Streams waits out an outage in silence. This call says what is being waited for.
                new Topics(cluster).require(feed.topic().name(), "the input");
                Optional.ofNullable(routing).ifPresent(Routing::trim);
                pinged = System.nanoTime();
            }
        }
    }

    @Override
    public void close() throws IOException {
        parts.streams = null;
        parts.ledger().waiting().stopping();
        closer.close();
    }
}
