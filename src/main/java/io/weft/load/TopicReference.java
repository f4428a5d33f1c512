package io.weft.load;

import static java.util.Objects.requireNonNull;

import io.weft.failure.RunFailedException;
import io.weft.format.MessageSettings;
import io.weft.kafka.Cluster;
import io.weft.kafka.Offsets;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.TopicPolicy;
import io.weft.kafka.Topics;
import io.weft.metrics.ReferenceMeter;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.Budget;
import io.weft.reference.GroupKey;
import io.weft.reference.Reference;
import io.weft.reference.Size;
import io.weft.store.Checkpoint;
import io.weft.store.RowStore;
import io.weft.store.StoreUpdate;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A reference that is kept current from its topic, with no changelog: the topic itself is the way to build it again. */
final class TopicReference implements Reference, Replica, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReference.class);

    private final ReferencePlan reference;
    private final Source.Topic source;
    private final StorePlan plan;
    private final Cluster cluster;
    private final LoadContext context;
    private final ReferenceMeter meter;

    /** Held for writing while the store is replaced, so that lookups wait and never see half of one. */
    private final ReadWriteLock replacing = new ReentrantReadWriteLock();

    private volatile @Nullable RowStore store;
    private @Nullable ChangeReader changes;

    TopicReference(
            ReferencePlan reference, Source.Topic source, Cluster cluster, LoadContext context, ReferenceMeter meter) {
        this.reference = reference;
        this.source = source;
        this.plan = new StorePlan(reference);
        this.cluster = cluster;
        this.context = context;
        this.meter = meter;
    }

    @Override
    public List<List<Object[]>> lookUp(List<GroupKey> keys, Budget budget) {
        replacing.readLock().lock();
        try {
            if (store == null) {
                throw new CancellationException("The store of " + reference.name() + " is closed");
            }
            return store.lookUp(keys, budget);
        } finally {
            replacing.readLock().unlock();
        }
    }

    @Override
    public Map<Integer, Long> open(TopicInfo topic) {
        replacing.writeLock().lock();
        try {
            close();
            MessageSettings settings = source.endpoint().settings();
            Path folder = context.folder()
                    .resolve(plan.folderName(
                            topic.id() + " " + settings.format() + " " + settings.framing() + " " + settings.envelope(),
                            Stream.ofNullable(settings.declaration().schema())));
            plan.removeOthers(folder);
            Offsets offsets = new Offsets(cluster, topic);
            TopicPolicy policy = new Topics(cluster).policy(topic.name());
            Map<Integer, Long> starts = offsets.starts();
            store = RowStore.open(folder, plan.layout(), context.memory()).orElse(null);
            if (store != null && isStale(store.checkpoint(), starts, offsets.highEnds(), policy)) {
                close();
            }
            if (store == null) {
                refuseIfPartial(starts, policy);
                store = new FirstLoad(reference, new ChangeReader(reference, source, meter, Map.of()), context)
                        .run(folder, plan.layout(), offsets, starts);
            }
            changes = new ChangeReader(
                    reference, source, meter, store.checkpoint().truncates());
            Map<Integer, Long> positions = new HashMap<>(starts);
            positions.putAll(store.checkpoint().positions());
            return positions;
        } finally {
            replacing.writeLock().unlock();
        }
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
