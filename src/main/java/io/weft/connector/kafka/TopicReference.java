package io.weft.connector.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.connector.LoadContext;
import io.weft.connector.StorePlan;
import io.weft.format.MessageSettings;
import io.weft.merge.count.ReferenceMeter;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.Arrivals;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.reference.Size;
import io.weft.store.Checkpoint;
import io.weft.store.RowStore;
import io.weft.store.Stamp;
import io.weft.store.StoreUpdate;
import io.weft.support.RunFailedException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A reference that is kept current from its topic, with no changelog: the topic itself is the way to build it again. */
public final class TopicReference implements Reference, Replica, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReference.class);
    private static final int SHARD_POLL_MILLIS = 20;

    private final ReferencePlan reference;
    private final Source.Topic source;
    private final StorePlan plan;
    private final Cluster cluster;
    private final LoadContext context;
    private final ReferenceMeter meter;
    private final Arrivals arrivals;

    /** Null if this instance keeps all rows. */
    private final @Nullable ShardDemand demand;

    /** Held for writing while the store is replaced, so that lookups wait and never see half of one. */
    private final ReadWriteLock replacing = new ReentrantReadWriteLock();

    private volatile @Nullable RowStore store;
    private @Nullable ChangeReader changes;

    /** A bit for each shard that the store has. */
    private volatile long shards;

    public TopicReference(
            ReferencePlan reference,
            Source.Topic source,
            Cluster cluster,
            LoadContext context,
            ReferenceMeter meter,
            Arrivals arrivals,
            @Nullable ShardDemand demand) {
        this.arrivals = arrivals;
        this.demand = demand;
        this.reference = reference;
        this.source = source;
        this.plan = new StorePlan(reference);
        this.cluster = cluster;
        this.context = context;
        this.meter = meter;
    }

    /** A task that has just been given a shard waits here for the store to be built with it. */
    @Override
    public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<JoinKey> keys = Lists.transform(requests, LookupRequest::key);
        Optional<List<LookupResult>> rows = lookUpIfHeld(keys, budget);
        List<Integer> borrowed = rows.isPresent() || demand == null ? List.of() : demand.borrow(keys);
        try {
            while (rows.isEmpty()) {
                context.retrier().rest(SHARD_POLL_MILLIS);
                rows = lookUpIfHeld(keys, budget);
            }
            return rows.get();
        } finally {
            borrowed.forEach(shard -> requireNonNull(demand).close(shard));
        }
    }

    @Override
    public Optional<LookupResult> peek(JoinKey key, Budget budget) {
        return lookUpIfHeld(List.of(key), budget).map(rows -> rows.get(0));
    }

    private Optional<List<LookupResult>> lookUpIfHeld(List<JoinKey> keys, Budget budget) {
        replacing.readLock().lock();
        try {
            RowStore current = store;
            boolean held = shards == StorePlan.ALL_SHARDS || keys.stream().allMatch(key -> StorePlan.has(shards, key));
            return current != null && held ? Optional.of(current.lookUp(keys, budget)) : Optional.empty();
        } finally {
            replacing.readLock().unlock();
        }
    }

    /** Whether it has every row that this instance's tasks can ask for. */
    public boolean isComplete() {
        return demand == null || (demand.wanted() & ~shards) == 0;
    }

    @Override
    public boolean isOutgrown() {
        return demand != null && demand.outgrows(shards);
    }

    @Override
    public Map<Integer, Long> open(TopicInfo topic) {
        while (demand != null && !demand.isSettled()) {
            context.retrier().rest(SHARD_POLL_MILLIS);
        }
        replacing.writeLock().lock();
        try {
            close();
            long wanted = demand == null ? StorePlan.ALL_SHARDS : demand.wanted();
            MessageSettings settings = source.endpoint().settings();
            Path folder = context.folder()
                    .resolve(plan.folderName(
                            topic.id() + " " + settings.format() + " " + settings.framing() + " " + settings.envelope()
                                    + " " + wanted,
                            Stream.ofNullable(settings.declaration().schema())));
            plan.removeOthers(folder);
            Offsets offsets = new Offsets(cluster, topic);
            Map<Integer, Long> positions = new HashMap<>(offsets.starts());
            RowStore opened = openOrBuild(folder, wanted, offsets, positions);
            opened.announceTo(arrivals);
            store = opened;
            shards = wanted;
            changes = changeReader(opened.checkpoint().truncates(), wanted);
            arrivals.announceAll();
            positions.putAll(opened.checkpoint().positions());
            return positions;
        } finally {
            replacing.writeLock().unlock();
        }
    }

    private RowStore openOrBuild(Path folder, long wanted, Offsets offsets, Map<Integer, Long> starts) {
        TopicPolicy policy = new Topics(cluster).policy(source.name());
        Map<Integer, Long> ends = offsets.highWatermarks();
        RowStore found =
                RowStore.open(folder, plan.layout(wanted), context.memory()).orElse(null);
        if (found != null && !isStale(found.checkpoint(), starts, ends, policy)) {
            return found;
        } else if (found != null) {
            found.close();
        }
        refuseIfPartial(starts, policy);
        return new FirstLoad(reference, changeReader(Map.of(), wanted), context)
                .run(folder, plan.layout(wanted), offsets, starts);
    }

    private ChangeReader changeReader(Map<Integer, Stamp> truncates, long kept) {
        return new ChangeReader(reference, source, meter, truncates, row -> plan.isElsewhere(row, kept));
    }

    private boolean isStale(
            Checkpoint checkpoint, Map<Integer, Long> starts, Map<Integer, Long> ends, TopicPolicy policy) {
        String reason = null;
        if (Offsets.distance(checkpoint.positions(), starts) > 0) {
            reason = "records that it had not read are gone from the topic";
        } else if (Offsets.distance(ends, checkpoint.positions()) > 0) {
            reason = "the topic has lost records that it had read";
        } else if (policy.compacted()
                && Offsets.distance(checkpoint.positions(), ends) > 0
                && Duration.between(checkpoint.followedAt(), Instant.now()).compareTo(policy.tombstoneLife()) > 0) {
            reason = "it has been away for longer than the topic keeps tombstones";
        }
        if (reason != null) {
            LOG.info("The store of {} is built again, since {}", reference.name(), reason);
        }
        return reason != null;
    }

    private void refuseIfPartial(Map<Integer, Long> starts, TopicPolicy policy) {
        if (policy.expires()
                && Offsets.distance(Map.of(), starts) > 0
                && !reference.spec().allowPartial()) {
            throw new RunFailedException("The topic '" + source.name() + "' of the reference '" + reference.name()
                    + "' has lost its oldest records, so rows may be missing. Publish them again to a compacted topic, or accept"
                    + " what is left with 'allowPartial: true'.");
        }
    }

    @Override
    public void apply(Iterable<ConsumerRecord<byte[], byte[]>> records, Map<Integer, Long> positions) {
        ChangeReader reader = requireNonNull(changes);
        try (StoreUpdate update = requireNonNull(store).update()) {
            records.forEach(record -> reader.apply(record, update.feed(), update));
            update.commit(reader.checkpoint(positions));
        }
    }

    @Override
    public Optional<Size> size() {
        return Optional.ofNullable(store).flatMap(RowStore::size);
    }

    @Override
    public void close() {
        replacing.writeLock().lock();
        try {
            if (store != null) {
                store.close();
                store = null;
            }
        } finally {
            replacing.writeLock().unlock();
        }
    }
}
