package io.weft.runtime;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Closer;
import io.weft.connector.LoadContext;
import io.weft.connector.StoreFolders;
import io.weft.connector.StorePlan;
import io.weft.connector.file.FileLoader;
import io.weft.connector.jdbc.DatabaseReferences;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ExpiringTopics;
import io.weft.connector.kafka.Fence;
import io.weft.connector.kafka.Follower;
import io.weft.connector.kafka.ShardDemand;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.TopicReference;
import io.weft.connector.kafka.Topics;
import io.weft.connector.sequence.SequenceLog;
import io.weft.connector.xref.XrefList;
import io.weft.merge.ListStores;
import io.weft.merge.Workers;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.ReferenceMeter;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.Arrivals;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.reference.Shards;
import io.weft.reference.Size;
import io.weft.runtime.local.Lookups;
import io.weft.store.RowStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The references of a running topology: loaded, followed, and each with its pool of workers. */
public final class References implements Lookups {
    private static final Logger LOG = LoggerFactory.getLogger(References.class);

    private final Closer closer = Closer.create();
    private final List<Workers> workers = new ArrayList<>();

    /** For each reference to a list or a sequence, the followers of its topic. */
    private final ListMultimap<String, Follower> sources = ArrayListMultimap.create();

    private final Supplier<Cluster> cluster;
    private final LoadContext context;
    private final Plan plan;
    private final SharedStores shared;
    private final Arrivals arrivals = new Arrivals();
    private final Map<String, TopicReference> topics = new ConcurrentHashMap<>();
    private final @Nullable ShardDemand shards;

    /** @param routed whether the input is routed, so that this instance keeps only its shards of partitioned references */
    public References(Supplier<Cluster> cluster, LoadContext context, Plan plan, boolean routed) {
        this.shards = routed ? new ShardDemand() : null;
        this.cluster = cluster;
        this.context = context;
        this.plan = plan;
        this.shared = closer.register(new SharedStores(cluster, context, plan));
    }

    /** Fails before anything is created or loaded if something that the references read is absent. */
    static void require(Supplier<Cluster> cluster, Plan plan) {
        topics(cluster, plan);
        ExpiringTopics.find(cluster, plan).forEach(problem -> LOG.warn(problem.message()));
        SharedStores.require(cluster, plan);
    }

    /** The topics that references read. */
    static List<TopicInfo> topics(Supplier<Cluster> cluster, Plan plan) {
        List<TopicInfo> found = new ArrayList<>();
        for (ReferencePlan reference : plan.references()) {
            if (reference.source() instanceof Source.Topic topic) {
                found.add(new Topics(cluster.get()).require(topic.name(), "the reference '" + reference.name() + "'"));
            }
        }
        return found;
    }

    /**
     * Returns once every store has caught up. They load one after the other, since each takes all the threads.
     *
     * @param drafts for each list that the run overwrites, the topic in which it gathers the new entries
     * @param trial whether sequences must be left as they are
     */
    public void load(CommittedCounts committedCounts, Map<String, TopicInfo> drafts, boolean trial) {
        shared.load(plan, drafts, trial);
        for (ReferencePlan reference : plan.references()) {
            ReferenceMeter meter = committedCounts.reference(workers.size());
            Workers pool = new Workers(reference.spec(), open(reference, meter), meter);
            closer.register(pool::close);
            workers.add(pool);
            meter.markLoaded();
        }
        removeObsoleteStores();
    }

    /** A reference that was renamed may fail to build, so the stores of the earlier topology go only once all have a store. */
    private void removeObsoleteStores() {
        if (workers.size() == plan.references().size()
                && topics.values().stream().noneMatch(topic -> topic.followers().isEmpty())) {
            List<String> prefixes = plan.references().stream()
                    .map(reference -> new StorePlan(reference).prefix())
                    .toList();
            StoreFolders.removeIf(
                    context.folder(),
                    name -> !name.equals(SharedStores.FOLDER)
                            && prefixes.stream().noneMatch(name::startsWith));
        }
    }

    private Reference open(ReferencePlan reference, ReferenceMeter meter) {
        if (reference.source() instanceof Source.File file) {
            RowStore store = FileLoader.load(reference, file, context);
            closer.register(store::close);
            return store;
        }
        if (reference.source() instanceof Source.Xref || reference.source() instanceof Source.Sequence) {
            String topic = reference.source() instanceof Source.Xref list
                    ? XrefList.topic(list.name())
                    : SequenceLog.topic(((Source.Sequence) reference.source()).name());
            sources.putAll(
                    reference.name(),
                    shared.followers().stream()
                            .filter(follower -> follower.topic().name().equals(topic))
                            .toList());
            if (reference.waits()) {
                shared.announce(reference, arrivals);
            }
            return shared.open(reference);
        }
        if (reference.source() instanceof Source.Jdbc database) {
            return DatabaseReferences.open(reference, database, context.retrier(), meter, closer);
        }
        Source.Topic source = (Source.Topic) reference.source();
        ShardDemand demand = reference.isPartitioned() ? shards : null;
        TopicReference topic = new TopicReference(
                reference,
                source,
                cluster.get(),
                context,
                meter,
                reference.waits() ? arrivals : new Arrivals(),
                demand);
        closer.register(topic::close);
        topics.put(reference.name(), topic);
        topic.start();
        return topic;
    }

    @Override
    public List<Workers> workers() {
        return List.copyOf(workers);
    }

    /** Whether every shard that this instance has been given is loaded. */
    public boolean areComplete() {
        return topics.values().stream().allMatch(TopicReference::isComplete);
    }

    @Override
    public Arrivals arrivals() {
        return arrivals;
    }

    @Override
    public ListStores lists() {
        return shared;
    }

    @Override
    public void catchUp() {
        catchUp(followers());
    }

    private void catchUp(List<Follower> behind) {
        if (!behind.isEmpty()) {
            new Fence(cluster.get(), List.copyOf(behind)).pass();
        }
    }

    public @Nullable ShardDemand shards() {
        return shards;
    }

    public SharedStores shared() {
        return shared;
    }

    public Fence fence() {
        return new Fence(cluster.get(), this::followers);
    }

    @Override
    public void throwIfFailed() {
        shared.followers().forEach(Follower::throwIfFailed);
        topics.values().forEach(TopicReference::throwIfFailed);
    }

    /** Those that a fence waits for. */
    private List<Follower> followers() {
        return Stream.concat(
                        shared.followers().stream(),
                        topics.values().stream().flatMap(topic -> topic.followers().stream()))
                .toList();
    }

    public List<Follower> followers(ReferencePlan reference) {
        TopicReference topic = topics.get(reference.name());
        return topic == null ? List.copyOf(sources.get(reference.name())) : topic.followers();
    }

    /** Absent for a database, and while the store is being built again. */
    public Optional<Size> size(ReferencePlan reference) {
        return workersOf(reference).reference() instanceof RowStore store
                ? store.size()
                : followers(reference).stream()
                        .limit(reference.isPartitioned() ? Shards.COUNT : 1)
                        .flatMap(follower -> follower.size().stream())
                        .reduce((left, right) -> new Size(left.rows() + right.rows(), left.bytes() + right.bytes()));
    }

    /** As {@link Reference#peek}, once the store has all that was committed before the call. */
    public Optional<LookupResult> peek(ReferencePlan reference, JoinKey key, Budget budget) {
        catchUp(followers(reference));
        return workersOf(reference).peek(key, budget);
    }

    private Workers workersOf(ReferencePlan reference) {
        return workers.get(plan.references().indexOf(reference));
    }

    @Override
    public void close() throws IOException {
        try (closer) {
            if (shards != null) {
                removeObsoleteStores();
            }
        }
    }
}
