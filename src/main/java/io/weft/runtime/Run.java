package io.weft.runtime;

import com.google.common.io.Closer;
import io.weft.connector.LoadContext;
import io.weft.connector.jdbc.TableDrains;
import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.merge.Destination;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.Summary;
import io.weft.plan.Plan;
import io.weft.plan.Source;
import io.weft.runtime.replay.ReplayBookmarks;
import io.weft.runtime.replay.RunHistory;
import io.weft.runtime.streams.ReplayInput;
import io.weft.runtime.streams.Routing;
import io.weft.runtime.streams.StreamsRuntime;
import io.weft.runtime.streams.TopicInput;
import io.weft.store.StoreException;
import io.weft.store.StoreMemory;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Progress;
import io.weft.topology.Topology;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOBiConsumer;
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
            Cluster referenceCluster,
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

    public RunOptions options() {
        return options;
    }

    public RunParts parts() {
        return parts;
    }

    /** @throws CancellationException once it has been stopped, which is how a continuous run ends */
    public void execute() throws IOException {
        if (options.trial()) {
            trial(cluster -> plan.input().source() instanceof Source.Topic
                    ? Optional.of(TrialInputs.wholeTopic(cluster, inputTopic(cluster)))
                    : Optional.empty());
            return;
        }
        try (StateDirectory.Claim state = options.environment().state().topology(plan.name());
                ClusterConnection connection = connect()) {
            Cluster cluster = connection.cluster();
            RunHistory history = new RunHistory(cluster, plan.topology());
            if (plan.input().source() instanceof Source.Topic) {
                executeOverTopic(state, cluster, history);
                return;
            }
            Map<Integer, Long> rejectsEnds = history.rejectsEnds();
            try (ScratchInput scratch = new ScratchInput(cluster, plan.name(), state.folder(), state.streams())) {
                execute(state, cluster, scratch, () -> scratch.publish(plan.input(), progress));
            }
            history.recordWholeInput(rejectsEnds);
        }
    }

    private void executeOverTopic(StateDirectory.Claim state, Cluster cluster, RunHistory history) throws IOException {
        TopicInfo topic = inputTopic(cluster);
        if (options.fromBeginning()) {
            history.reset();
        }
        try (TopicInput input =
                new TopicInput(new Application(cluster, plan.name()), topic, history, state.folder(), bounded)) {
            execute(state, cluster, input, () -> {});
        }
        history.recordProgress();
    }

    /**
     * Runs over the topology's open rejects. It has stores of its own for the while, so the topology may be running.
     *
     * @param real the topology as it is outside a trial, which says where its rejects are
     */
    public void replay(Topology real) throws IOException {
        if (options.trial()) {
            trial(cluster -> Optional.of(TrialInputs.dueRejects(cluster, real)));
            return;
        }
        withTemporaryState(ReplayBookmarks.applicationId(real), (state, cluster) -> {
            try (ReplayInput input = new ReplayInput(cluster, real, inputTopic(cluster))) {
                execute(state, cluster, input, () -> {});
            }
        });
    }

    /**
     * A trial only reads from the user's cluster. Its consumer group and its topics are on a private embedded broker, so
     * not even a kill can leave any behind.
     *
     * @param records gives nothing for a file or a database input
     */
    private void trial(Function<Cluster, Optional<TrialInputs.Records>> records) throws IOException {
        withTemporaryState(Application.topic(plan.name(), "trial"), (state, cluster) -> {
            Optional<TrialInputs.Records> source = records.apply(cluster);
            try (Closer closer = Closer.create()) {
                Cluster own = options.environment().isEmbedded()
                        ? cluster
                        : closer.register(ClusterConnection.open(
                                        new RunEnvironment(null, new StateDirectory(state.trialState())),
                                        retrier,
                                        false))
                                .cluster();
                ScratchInput scratch =
                        closer.register(new ScratchInput(own, plan.name(), state.folder(), state.streams()));
                execute(
                        state,
                        cluster,
                        scratch,
                        () -> source.ifPresentOrElse(
                                found -> scratch.publish(plan.input(), found, progress),
                                () -> scratch.publish(plan.input(), progress)));
            }
        });
    }

    private void withTemporaryState(String name, IOBiConsumer<StateDirectory.Claim, Cluster> work) throws IOException {
        StateDirectory directory = options.environment().state();
        try (StateDirectory.Claim state = directory.topology(name);
                ClusterConnection connection = connect()) {
            Cluster cluster = connection.cluster();
            state.clear();
            // A reference topic that has lost its start cannot be loaded again, but the real store may still be whole.
            if (References.topics(() -> cluster, plan).stream()
                    .anyMatch(topic -> Offsets.distance(Map.of(), new Offsets(cluster, topic).starts()) > 0)) {
                directory.copyStores(plan.name(), state);
            }
            try {
                work.accept(state, cluster);
            } finally {
                state.clear();
            }
        }
    }

    /** Connects, and fails before anything is created or loaded if something that the references read is absent. */
    private ClusterConnection connect() throws IOException {
        ClusterConnection connection = ClusterConnection.open(options.environment(), retrier, !bounded);
        try {
            References.require(connection::cluster, plan);
            return connection;
        } catch (RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    /** @param fillInput called once the outputs have been checked, so that a mistake in them does not wait for it */
    private void execute(StateDirectory.Claim state, Cluster referenceCluster, RunInput runInput, Runnable fillInput)
            throws IOException {
        try (Closer closer = Closer.create()) {
            Cluster cluster = runInput.application().cluster();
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
                    referenceCluster,
                    runInput,
                    routing,
                    new Groups(plan, runInput, destinations, committedCounts, bounded),
                    tables,
                    lists.begin());
            fillInput.run();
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
                // The rejects file may be in the state directory.
                options.environment().state().restrictAccess();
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
                storesFolder(state),
                memory,
                retrier,
                progress,
                plan.topology().threads(),
                foreseeable ? new AskedKeys(plan, stages.runInput(), progress)::of : reference -> Optional.empty());
        try (References references =
                new References(stages::referenceCluster, context, plan, stages.routing() != null)) {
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

    private Path storesFolder(StateDirectory.Claim state) {
        Set<String> replaced = plan.topology().substitutions().files();
        return !options.trial() && plan.references().stream().anyMatch(reference -> replaced.contains(reference.name()))
                ? state.storesWithFiles()
                : state.stores();
    }

    private TopicInfo inputTopic(Cluster cluster) {
        return new Topics(cluster).require(((Source.Topic) plan.input().source()).name(), "the input");
    }
}
