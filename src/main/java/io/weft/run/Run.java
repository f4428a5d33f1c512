package io.weft.run;

import com.google.common.io.Closer;
import io.weft.drain.TableDrains;
import io.weft.failure.Patience;
import io.weft.failure.RunFailedException;
import io.weft.kafka.Application;
import io.weft.kafka.Cluster;
import io.weft.kafka.Offsets;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.Topics;
import io.weft.load.LoadContext;
import io.weft.load.References;
import io.weft.load.SharedStores;
import io.weft.merge.Destination;
import io.weft.metrics.Ledger;
import io.weft.metrics.Summary;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.progress.Progress;
import io.weft.progress.Step;
import io.weft.store.StoreMemory;
import io.weft.stream.Engine;
import io.weft.stream.MergeStreams;
import io.weft.stream.StreamsSettings;
import io.weft.stream.TaskFence;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a plan, on the calling thread. Ending its {@link Patience} stops it. */
public final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);
    private static final int WATCH_MILLIS = 20;
    private static final Duration PING = Duration.ofSeconds(5);

    private final Plan plan;
    private final RunOptions options;
    private final Patience patience;
    private final Progress progress;
    private final Ledger ledger;
    private final boolean bounded;
    private final RunParts parts;

    public Run(Plan plan, RunOptions options, Patience patience, Progress progress) {
        this.plan = plan;
        this.options = options;
        this.patience = patience;
        this.progress = progress;
        this.bounded = options.isBounded(plan.topology());
        this.ledger = Ledger.of(plan.topology());
        this.parts = new RunParts(plan, ledger, progress);
    }

    /** What has been committed so far. */
    public Summary summary() {
        return ledger.summary();
    }

    public RunParts parts() {
        return parts;
    }

    /** @throws CancellationException once it has been stopped, which is how a continuous run ends */
    public void execute() throws IOException {
        try (Closer closer = Closer.create()) {
            StateDirectory.Claim state = closer.register(options.site().state().topology(plan.name()));

            Cluster cluster = closer.register(Connection.open(options.site(), patience, !bounded))
                    .cluster();
            requireReferenceTopics(cluster);
            SharedStores.require(cluster, plan);
            Feed feed = closer.register(openFeed(cluster, state));
            parts.input = new RunParts.Input(
                    cluster, feed.topic().name(), feed.application().id());
            ListOutputs lists = closer.register(new ListOutputs(plan, feed));
            Outlets outlets = new Outlets(plan, feed, options.site());
            List<Destination> destinations = outlets.open();
            TableDrains tables = closer.register(new TableDrains(plan, cluster, feed.topic(), destinations, ledger));
            tables.check(bounded, feed.isResumed());
            Groups groups = new Groups(plan, feed, destinations, ledger, bounded);
            Map<String, TopicInfo> drafts = lists.begin();
            if (feed instanceof ScratchFeed scratch) {
                scratch.publish(plan.input(), progress);
            }
            try (StoreMemory memory = new StoreMemory(
                            plan.topology().memory(), state.folder().resolve("native"));
                    References references = new References(
                            cluster,
                            new LoadContext(
                                    state.stores(),
                                    memory,
                                    patience,
                                    progress,
                                    plan.topology().threads()),
                            plan)) {
                parts.memory = memory;
                references.load(ledger, drafts);
                parts.references = references;
                Closeable grouping = groups.start(memory, state.streams());
                parts.grouping = groups.streams().orElse(null);
                try (grouping) {
                    merge(feed, references, groups, tables, state.streams());
                    if (!hasTooManyRejects()) {
                        groups.finish(state.folder(), progress);
                    }
                }
            }
            if (bounded) {
                tables.load(() -> !hasTooManyRejects(), progress);
            }
            boolean tolerable = !hasTooManyRejects();
            if (bounded) {
                lists.seal(summary(), progress);
                outlets.writeFiles(tolerable, summary().rejects(), progress);
                lists.complete();
            }
            if (!tolerable) {
                throw new RunFailedException("Stopped at " + summary().rejects() + " rejects, since rejects.max is "
                        + plan.topology().rejects().max() + ". They are in "
                        + RejectsPlace.describe(plan.topology(), options.site()) + ".");
            }
        }
    }

    /** All are looked for before anything is created or loaded. */
    private void requireReferenceTopics(Cluster cluster) {
        for (ReferencePlan reference : plan.references()) {
            if (reference.source() instanceof Source.Topic topic) {
                new Topics(cluster).require(topic.name(), "the reference '" + reference.name() + "'");
            }
        }
    }

    private Feed openFeed(Cluster cluster, StateDirectory.Claim state) throws IOException {
        if (!(plan.input().source() instanceof Source.Topic source)) {
            return new ScratchFeed(cluster, plan.name(), state.folder(), state.streams());
        }
        TopicInfo topic = new Topics(cluster).require(source.name(), "the input");
        Application application = new Application(cluster, plan.name());
        if (options.fromBeginning()) {
            application.forget();
        }
        return new TopicFeed(application, topic, state.folder(), bounded);
    }

    private void merge(Feed feed, References references, Groups groups, TableDrains tables, Path folder) {
        Cluster cluster = feed.application().cluster();
        int threads = bounded
                ? Math.min(plan.topology().threads(), feed.topic().partitionCount())
                : plan.topology().threads();
        // Twice the threads, since a batch spends part of its time waiting for the fence and for its workers.
        ExecutorService executor = patience.pulses().pool("merge", 2 * threads);
        Engine engine = new Engine(
                plan,
                feed.topic().name(),
                references.workers(),
                references.shared(),
                groups.forMerge(),
                ledger,
                partition -> new TaskFence(
                        references.fence(),
                        () -> cluster.send(admin -> admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                                .partitionResult(partition)
                                .thenApply(end -> end.offset())))::cover,
                executor,
                bounded);
        StreamsSettings settings = new StreamsSettings(
                cluster.settings(), feed.application().id(), feed.instanceId(), folder, threads, bounded);
        try (MergeStreams streams = new MergeStreams(engine, settings, feed)) {
            parts.streams = streams;
            streams.start();
            Runnable watch = () -> {
                patience.rest(WATCH_MILLIS);
                references.throwIfFailed();
                streams.throwIfFailed();
                groups.watch();
                tables.throwIfFailed();
            };
            if (bounded) {
                watchToEnd(feed, watch);
            } else {
                tables.follow();
                watchForEver(feed, watch);
            }
        } finally {
            parts.streams = null;
            executor.shutdownNow();
        }
    }

    private void watchToEnd(Feed feed, Runnable watch) {
        Offsets offsets = new Offsets(feed.application().cluster(), feed.topic());
        try (Step step = progress.begin("Merging " + plan.input().name())) {
            long left = feed.backlog();
            while (left > 0 && !hasTooManyRejects()) {
                watch.run();
                left = Offsets.distance(offsets.committed(feed.application().id()), feed.goal());
                step.advance(summary().read() - step.records(), 1 - left / (double) feed.backlog());
            }
            if (left == 0) {
                step.complete();
            }
        }
    }

    private void watchForEver(Feed feed, Runnable watch) {
        LOG.info("Merging the topic {}", feed.topic().name());
        long nextPing = 0;
        for (long began = System.nanoTime(); !hasTooManyRejects(); watch.run()) {
            if (System.nanoTime() - began >= nextPing) {
                // Kafka Streams waits out an outage in silence. This call says what is being waited for.
                new Topics(feed.application().cluster()).require(feed.topic().name(), "the input");
                nextPing = System.nanoTime() - began + PING.toNanos();
            }
        }
    }

    private boolean hasTooManyRejects() {
        return summary().rejects() > plan.topology().rejects().max();
    }
}
