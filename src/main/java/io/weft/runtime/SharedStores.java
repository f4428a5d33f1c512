package io.weft.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.Closer;
import io.weft.connector.LoadContext;
import io.weft.connector.RowListener;
import io.weft.connector.StoreFolders;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.DurableTopics;
import io.weft.connector.kafka.Fence;
import io.weft.connector.kafka.Follower;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.sequence.Dictionary;
import io.weft.connector.sequence.SequenceCopy;
import io.weft.connector.sequence.SequenceLog;
import io.weft.connector.sequence.SequenceReference;
import io.weft.connector.sequence.SequenceReplica;
import io.weft.connector.xref.Direction;
import io.weft.connector.xref.ListAnswer;
import io.weft.connector.xref.ListLookups;
import io.weft.connector.xref.ListReplica;
import io.weft.connector.xref.ListView;
import io.weft.connector.xref.XrefList;
import io.weft.merge.ListStores;
import io.weft.merge.Workers;
import io.weft.plan.ListUse;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.Arrivals;
import io.weft.reference.Reference;
import io.weft.reference.Size;
import io.weft.support.progress.Step;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lists and sequences of a running topology. Each has one local copy for each way that it is read, however many use it. */
public final class SharedStores implements ListStores, Closeable {
    /** Among the stores of the topology's references. */
    static final String FOLDER = "shared";

    private record Copy(String list, TopicInfo topic, Direction direction) {}

    private final Supplier<Cluster> cluster;
    private final LoadContext context;
    private final ListUse use;
    private final Supplier<ListLookups> lookups;
    private final Closer closer = Closer.create();
    private final Map<Copy, ListReplica> replicas = new HashMap<>();
    private final Map<String, SequenceReplica> sequences = new HashMap<>();

    /** For a trial, in place of the replicas of the sequences that it assigns numbers in. */
    private final Map<String, SequenceCopy> trialSequences = new HashMap<>();

    private final Map<String, ListView> views = new HashMap<>();
    private final Map<String, Workers> readers = new HashMap<>();

    /** For each list that is read, the followers of the topic that this topology would write it to. */
    private final Map<String, List<Follower>> written = new HashMap<>();

    private final List<Follower> followers = new ArrayList<>();
    private boolean closed;

    SharedStores(Supplier<Cluster> cluster, LoadContext context, Plan plan) {
        this.cluster = cluster;
        this.context = context.within(FOLDER);
        this.use = ListUse.of(plan);
        this.lookups = Suppliers.memoize(() ->
                new ListLookups(cluster.get(), (list, topic) -> replica(new Copy(list, topic, Direction.FORWARD))));
    }

    /** Fails if a list or a sequence is absent that the topology would not make. It creates nothing. */
    public static void require(Supplier<Cluster> cluster, Plan plan) {
        ListUse use = ListUse.of(plan);
        use.read().keySet().stream()
                .filter(list -> !use.made().contains(list))
                .forEach(list -> new XrefList(cluster.get(), list).require());
        Map<String, List<String>> assigned = assigned(plan);
        sequences(plan)
                .filter(sequence -> !assigned.containsKey(sequence.name()))
                .forEach(sequence -> new SequenceLog(cluster.get(), sequence.name()).require());
    }

    private static Stream<Source.Sequence> sequences(Plan plan) {
        return plan.references().stream()
                .map(ReferencePlan::source)
                .filter(Source.Sequence.class::isInstance)
                .map(Source.Sequence.class::cast);
    }

    private static Map<String, List<String>> assigned(Plan plan) {
        return sequences(plan)
                .filter(sequence -> sequence.endpoint().assigns())
                .collect(Collectors.toMap(Source.Sequence::name, Source.Sequence::keyFields, (first, later) -> first));
    }

    /** @param drafts for each list that the run overwrites, the topic in which it gathers the new entries */
    void load(Plan plan, Map<String, TopicInfo> drafts, boolean trial) {
        Map<String, List<String>> copied = trial ? assigned(plan) : Map.of();
        if (!trial) {
            assigned(plan).forEach((name, fields) -> new SequenceLog(cluster.get(), name).ensure(fields));
        }
        List<String> followed = sequences(plan)
                .map(Source.Sequence::name)
                .filter(name -> !copied.containsKey(name))
                .toList();
        use.made().forEach(list -> new XrefList(cluster.get(), list).ensure());
        Set<String> folders = new HashSet<>();
        followed.forEach(
                name -> folders.add(SequenceReplica.folderName(new SequenceLog(cluster.get(), name).require())));
        Map<String, TopicInfo> topics =
                Maps.toMap(use.read().keySet(), list -> new XrefList(cluster.get(), list).require());
        topics.forEach(
                (list, topic) -> use.read().get(list).forEach(way -> folders.add(ListReplica.folderName(topic, way))));
        StoreFolders.removeIf(context.folder(), name -> !folders.contains(name));
        topics.forEach((list, topic) -> loadList(list, topic, drafts.get(list)));
        followed.forEach(name -> sequences.computeIfAbsent(name, this::loadSequence));
        copied.forEach(this::copySequence);
    }

    private void copySequence(String name, List<String> fields) {
        SequenceLog log = new SequenceLog(cluster.get(), name);
        SequenceCopy copy = new SequenceCopy(log, fields, context.folder().resolve("trial-" + name), context.memory());
        closer.register(copy::close);
        try (Step step = context.progress().begin(Step.LOADING + name)) {
            copy.load(log, step);
            step.complete();
        }
        trialSequences.put(name, copy);
    }

    private Dictionary dictionary(String sequence) {
        SequenceCopy copy = trialSequences.get(sequence);
        return copy == null ? requireNonNull(sequences.get(sequence)) : copy;
    }

    private void loadList(String list, TopicInfo topic, @Nullable TopicInfo draft) {
        Set<Direction> ways = use.read().get(list);
        ListView view = loadCopies(list, topic, ways);
        if (draft != null) {
            view = loadCopies(list, draft, Sets.union(ways, Set.of(Direction.FORWARD)))
                    .over(view);
        }
        views.put(list, view);
        Workers pool = Workers.ofList(list, view);
        closer.register(pool::close);
        readers.put(list, pool);
    }

    private ListView loadCopies(String list, TopicInfo topic, Set<Direction> ways) {
        Map<Direction, ListReplica> copies = new EnumMap<>(Direction.class);
        for (Direction way : ways) {
            copies.put(way, replica(new Copy(list, topic, way)));
            catchUp(requireNonNull(copies.get(way)).follower());
        }
        written.put(list, copies.values().stream().map(ListReplica::follower).toList());
        return (way, ids, budget) -> requireNonNull(copies.get(way)).find(ids, budget);
    }

    private synchronized ListReplica replica(Copy copy) {
        if (closed) {
            throw new CancellationException("The stores are closed");
        }
        return replicas.computeIfAbsent(copy, unused -> {
            ListReplica replica =
                    new ListReplica(new XrefList(cluster.get(), copy.list()), copy.topic(), copy.direction(), context);
            closer.register(replica::close);
            replica.follower().start();
            return replica;
        });
    }

    private SequenceReplica loadSequence(String name) {
        SequenceReplica replica =
                new SequenceReplica(new SequenceLog(cluster.get(), name), context.folder(), context.memory());
        closer.register(replica::close);
        replica.follower().start();
        try (Step step = context.progress().begin(Step.LOADING + name)) {
            catchUp(replica.follower());
            step.advance(replica.size().map(Size::rows).orElse(0L), 1);
            step.complete();
        }
        return replica;
    }

    /** To the high watermark, so that a job sees all that the one before it wrote, whoever else is writing. */
    private void catchUp(Follower follower) {
        followers.add(follower);
        awaitWritten(List.of(follower));
    }

    /** @param reference to a list or a sequence */
    Reference open(ReferencePlan reference) {
        return reference.source() instanceof Source.Xref list
                ? ListUse.match(reference).in(view(list.name()))
                : new SequenceReference(reference, dictionary(((Source.Sequence) reference.source()).name()));
    }

    /**
     * From now on, the reference's grouping keys are announced as they get rows. A task's own writes are too, once they are committed.
     *
     * @param reference to a list or a sequence, which has been opened
     */
    synchronized void announce(ReferencePlan reference, Arrivals arrivals) {
        RowListener listener = new RowListener(reference, arrivals);
        if (reference.source() instanceof Source.Sequence sequence) {
            Optional.ofNullable(sequences.get(sequence.name())).ifPresent(replica -> replica.announceTo(listener));
        } else {
            replicas.forEach((copy, replica) -> {
                if (reference.source().equals(new Source.Xref(copy.list()))
                        && copy.direction() == ListUse.match(reference).direction()) {
                    replica.announceTo(listener);
                }
            });
        }
    }

    List<Follower> followers() {
        return followers;
    }

    @Override
    public ListView view(String list) {
        return requireNonNull(views.get(list));
    }

    @Override
    public Workers readers(String list) {
        return requireNonNull(readers.get(list));
    }

    @Override
    public void awaitWrites(String list) {
        awaitWritten(requireNonNull(written.get(list)));
    }

    /** @param copies of one topic */
    private void awaitWritten(List<Follower> copies) {
        DurableTopics.settledEnds(new Offsets(cluster.get(), copies.get(0).topic()));
        new Fence(cluster.get(), copies).pass();
    }

    @Override
    public BooleanSupplier watchWrites(String list) {
        return new Fence(cluster.get(), requireNonNull(written.get(list))).watchWritten();
    }

    /**
     * Looks an id up in any list of the cluster, from any thread. A list that the topology does not read is loaded when
     * it is first asked for, and followed from then on. An unfinished overwrite is not seen.
     *
     * @param confirmed false lets an id that is found have the value that it had up to a second ago
     */
    public ListAnswer lookUp(String list, String oldId, boolean confirmed) {
        return lookups.get().lookUp(list, oldId, confirmed);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        closer.close();
    }
}
