package io.weft.run;

import com.google.common.io.Closer;
import io.weft.drain.TableDrains;
import io.weft.failure.Patience;
import io.weft.failure.RunFailedException;
import io.weft.kafka.Application;
import io.weft.kafka.Cluster;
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
import io.weft.store.StoreException;
import io.weft.store.StoreMemory;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a plan, on the calling thread. Ending its {@link Patience} stops it. */
public final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    /** A disk that keeps damaging stores must not be papered over for ever. */
    private static final int MOST_REBUILDS = 3;

    private final Plan plan;
    private final RunOptions options;
    private final Patience patience;
    private final Progress progress;
    private final Ledger ledger;
    private final boolean bounded;
    private final RunParts parts;

    /** What a run sets up once, and keeps if its merge has to start again. */
    private record Stages(
            StateDirectory.Claim state,
            Feed feed,
            @Nullable Routing routing,
            Groups groups,
            TableDrains tables,
            Map<String, TopicInfo> drafts) {}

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
        try (StateDirectory.Claim state = options.site().state().topology(plan.name())) {
            execute(state, cluster -> openFeed(cluster, state));
        }
    }

    /** Runs over the topology's rejects. It has stores of its own for the while, so the topology may be running. */
    public void replay() throws IOException {
        try (StateDirectory.Claim state = options.site().state().topology(ReplayFeed.id(plan.topology()))) {
            try {
                execute(state, cluster -> new ReplayFeed(cluster, plan.topology(), inputTopic(cluster)));
            } finally {
                state.clear();
            }
        }
    }

    private void execute(StateDirectory.Claim state, IOFunction<Cluster, Feed> feeds) throws IOException {
        try (Closer closer = Closer.create()) {
            Cluster cluster = closer.register(Connection.open(options.site(), patience, !bounded))
                    .cluster();
            requireReferenceTopics(cluster);
            SharedStores.require(cluster, plan);
            Feed feed = closer.register(feeds.apply(cluster));
            parts.input = new RunParts.Input(
                    cluster, feed.topic().name(), feed.application().id());
            Routing routing = feed instanceof TopicFeed
                    ? Routing.open(plan, feed.application()).orElse(null)
                    : null;
            ListOutputs lists = closer.register(new ListOutputs(plan, feed));
            Outlets outlets = new Outlets(plan, feed, options.site());
            List<Destination> destinations = outlets.open();
            TableDrains tables = closer.register(new TableDrains(plan, cluster, feed.origin(), destinations, ledger));
            tables.check(bounded, feed.isResumed());
            Stages stages = new Stages(
                    state, feed, routing, new Groups(plan, feed, destinations, ledger, bounded), tables, lists.begin());
            if (feed instanceof ScratchFeed scratch) {
                scratch.publish(plan.input(), progress);
            }
            if (!bounded) {
                tables.follow();
            }
            try (StoreMemory memory =
                    new StoreMemory(plan.topology().memory(), state.folder().resolve("native"))) {
                parts.memory = memory;
                mergeAndRecover(stages, memory);
            }
            if (bounded) {
                tables.load(() -> !parts.hasTooManyRejects(), progress);
                lists.seal(summary(), progress);
                outlets.writeFiles(!parts.hasTooManyRejects(), summary().rejects(), progress);
                lists.complete();
            }
            if (parts.hasTooManyRejects()) {
                throw new RunFailedException("Stopped at " + summary().rejects() + " rejects, since rejects.max is "
                        + plan.topology().rejects().max() + ". They are in "
                        + RejectsPlace.describe(plan.topology(), options.site()) + ".");
            }
        }
    }

    /** Two failures are cured by starting again from the last commit. */
    private void mergeAndRecover(Stages stages, StoreMemory memory) throws IOException {
        for (int rebuilt = 0; ; ) {
            Merging merging = new Merging(parts, stages.feed(), stages.routing(), bounded);
            try {
                merge(merging, stages, memory);
                return;
            } catch (StoreException failure) {
                if (!failure.isDamaged() || ++rebuilt > MOST_REBUILDS) {
                    throw failure;
                }
                LOG.warn("The store in {} is corrupt, so it is built again", failure.folder());
                FileUtils.deleteDirectory(failure.folder().toFile());
            } catch (RunFailedException failure) {
                if (!merging.isOutgrown()) {
                    throw failure;
                }
                LOG.info("The input has new partitions, so the merge starts again");
            }
            ledger.waiting().reset();
        }
    }

    private void merge(Merging merging, Stages stages, StoreMemory memory) throws IOException {
        StateDirectory.Claim state = stages.state();
        Groups groups = stages.groups();
        // Over HTTP, any key may be asked for.
        boolean foreseeable = bounded && options.http() == null && stages.routing() == null;
        LoadContext context = new LoadContext(
                state.stores(),
                memory,
                patience,
                progress,
                plan.topology().threads(),
                foreseeable ? new AskedKeys(plan, stages.feed(), progress)::of : reference -> Optional.empty());
        try (References references =
                new References(stages.feed().application().cluster(), context, plan, stages.routing() != null)) {
            references.load(ledger, stages.drafts());
            parts.references = references;
            Closeable grouping = groups.start(memory, state.streams());
            parts.grouping = groups.streams().orElse(null);
            try (grouping) {
                try (merging) {
                    merging.run(references, memory, groups.forMerge(), state.streams(), () -> {
                        references.throwIfFailed();
                        groups.watch();
                        stages.tables().throwIfFailed();
                    });
                }
                if (!parts.hasTooManyRejects()) {
                    groups.finish(state.folder(), progress);
                }
            }
        } finally {
            parts.references = null;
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
        if (!(plan.input().source() instanceof Source.Topic)) {
            return new ScratchFeed(cluster, plan.name(), state.folder(), state.streams());
        }
        TopicInfo topic = inputTopic(cluster);
        Application application = new Application(cluster, plan.name());
        if (options.fromBeginning()) {
            application.forget();
        }
        return new TopicFeed(application, topic, state.folder(), bounded);
    }

    private TopicInfo inputTopic(Cluster cluster) {
        return new Topics(cluster).require(((Source.Topic) plan.input().source()).name(), "the input");
    }
}
