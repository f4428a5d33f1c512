package io.weft.runtime;

import com.google.common.io.Closer;
import io.weft.connector.LoadContext;
import io.weft.connector.jdbc.TableDrains;
import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.merge.Destination;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.Summary;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.runtime.streams.ReplayInput;
import io.weft.runtime.streams.Routing;
import io.weft.runtime.streams.StreamsRuntime;
import io.weft.runtime.streams.TopicInput;
import io.weft.store.StoreException;
import io.weft.store.StoreMemory;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Progress;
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

/** One run of a plan, on the calling thread. Ending its {@link Retrier} stops it. */
public final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    /** A disk that keeps damaging stores must not be papered over for ever. */
    private static final int MOST_REBUILDS = 3;

    private final Plan plan;
    private final RunOptions options;
    private final Retrier retrier;
    private final Progress progress;
    private final CommittedCounts committedCounts;
    private final boolean bounded;
    private final RunParts parts;

    /** What a run sets up once, and keeps if its merge has to start again. */
    private record Stages(
            StateDirectory.Claim state,
            RunInput runInput,
            @Nullable Routing routing,
            Groups groups,
            TableDrains tables,
            Map<String, TopicInfo> drafts) {}

    public Run(Plan plan, RunOptions options, Retrier retrier, Progress progress) {
        this.plan = plan;
        this.options = options;
        this.retrier = retrier;
        this.progress = progress;
        this.bounded = options.isBounded(plan.topology());
        this.committedCounts = CommittedCounts.of(plan.topology());
        this.parts = new RunParts(plan, committedCounts, progress);
    }

    /** What has been committed so far. */
    public Summary summary() {
        return committedCounts.summary();
    }

    public RunParts parts() {
        return parts;
    }

    /** @throws CancellationException once it has been stopped, which is how a continuous run ends */
    public void execute() throws IOException {
        try (StateDirectory.Claim state = options.environment().state().topology(plan.name())) {
            execute(state, cluster -> openInput(cluster, state));
        }
    }

    /** Runs over the topology's rejects. It has stores of its own for the while, so the topology may be running. */
    public void replay() throws IOException {
        try (StateDirectory.Claim state = options.environment().state().topology(ReplayInput.id(plan.topology()))) {
            try {
                execute(state, cluster -> new ReplayInput(cluster, plan.topology(), inputTopic(cluster)));
            } finally {
                state.clear();
            }
        }
    }

    private void execute(StateDirectory.Claim state, IOFunction<Cluster, RunInput> feeds) throws IOException {
        try (Closer closer = Closer.create()) {
            Cluster cluster = closer.register(ClusterConnection.open(options.environment(), retrier, !bounded))
                    .cluster();
            requireReferenceTopics(cluster);
            SharedStores.require(cluster, plan);
            RunInput runInput = closer.register(feeds.apply(cluster));
            parts.input = new RunParts.Input(
                    cluster, runInput.topic().name(), runInput.application().id());
            Routing routing = runInput instanceof TopicInput
                    ? Routing.open(plan, runInput.application()).orElse(null)
                    : null;
            ListOutputs lists = closer.register(new ListOutputs(plan, runInput));
            OutputTopics outputTopics = new OutputTopics(plan, runInput, options.environment());
            List<Destination> destinations = outputTopics.open();
            TableDrains tables =
                    closer.register(new TableDrains(plan, cluster, runInput.origin(), destinations, committedCounts));
            tables.check(bounded, runInput.isResumed());
            Stages stages = new Stages(
                    state,
                    runInput,
                    routing,
                    new Groups(plan, runInput, destinations, committedCounts, bounded),
                    tables,
                    lists.begin());
            if (runInput instanceof ScratchInput scratch) {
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
                outputTopics.writeFiles(!parts.hasTooManyRejects(), summary().rejects(), progress);
                lists.complete();
            }
            if (parts.hasTooManyRejects()) {
                throw new RunFailedException("Stopped at " + summary().rejects() + " rejects, since rejects.max is "
                        + plan.topology().rejects().max() + ". They are in "
                        + RejectsPlace.describe(plan.topology(), options.environment()) + ".");
            }
        }
    }

    /** Two failures are cured by starting again from the last commit. */
    private void mergeAndRecover(Stages stages, StoreMemory memory) throws IOException {
        for (int rebuilt = 0; ; ) {
            StreamsRuntime merging = new StreamsRuntime(parts, stages.runInput(), stages.routing(), bounded);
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
            committedCounts.waiting().reset();
        }
    }

    private void merge(StreamsRuntime merging, Stages stages, StoreMemory memory) throws IOException {
        StateDirectory.Claim state = stages.state();
        Groups groups = stages.groups();
        // Over HTTP, any key may be asked for.
        boolean foreseeable = bounded && options.http() == null && stages.routing() == null;
        LoadContext context = new LoadContext(
                state.stores(),
                memory,
                retrier,
                progress,
                plan.topology().threads(),
                foreseeable ? new AskedKeys(plan, stages.runInput(), progress)::of : reference -> Optional.empty());
        try (References references =
                new References(stages.runInput().application().cluster(), context, plan, stages.routing() != null)) {
            references.load(committedCounts, stages.drafts());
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

    private RunInput openInput(Cluster cluster, StateDirectory.Claim state) throws IOException {
        if (!(plan.input().source() instanceof Source.Topic)) {
            return new ScratchInput(cluster, plan.name(), state.folder(), state.streams());
        }
        TopicInfo topic = inputTopic(cluster);
        Application application = new Application(cluster, plan.name());
        if (options.fromBeginning()) {
            application.deleteGroupsAndTopics();
        }
        return new TopicInput(application, topic, state.folder(), bounded);
    }

    private TopicInfo inputTopic(Cluster cluster) {
        return new Topics(cluster).require(((Source.Topic) plan.input().source()).name(), "the input");
    }
}
