package io.weft.connector.xref;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.weft.connector.LoadContext;
import io.weft.connector.RowListener;
import io.weft.connector.kafka.DurableTopics;
import io.weft.connector.kafka.Follower;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Replica;
import io.weft.connector.kafka.TopicInfo;
import io.weft.reference.Budget;
import io.weft.reference.Size;
import io.weft.store.Checkpoint;
import io.weft.store.PairLayout;
import io.weft.store.RowStore;
import io.weft.store.StoreLayout;
import io.weft.store.StoreUpdate;
import io.weft.support.FileFailures;
import io.weft.support.progress.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A list's local copy, keyed one way. Appends update it, and an overwrite builds it anew. */
public final class ListReplica implements Replica, AutoCloseable {
    private final XrefList list;
    private final Direction direction;
    private final PairLayout pairs;
    private final LoadContext context;
    private final Follower follower;
    private final List<RowListener> listeners = new CopyOnWriteArrayList<>();

    /** Held for writing while the store is replaced, so that lookups wait and never see half of one. */
    private final ReadWriteLock replacing = new ReentrantReadWriteLock();

    private volatile @Nullable RowStore store;
    private TopicInfo topic;

    /** @param topic the list's own, or the one in which a run gathers its overwrite */
    public ListReplica(XrefList list, TopicInfo topic, Direction direction, LoadContext context) {
        this.list = list;
        this.topic = topic;
        this.direction = direction;
        this.pairs = direction == Direction.FORWARD ? PairLayout.BY_LEFT : PairLayout.BY_RIGHT;
        this.context = context;
        this.follower = new Follower(list.cluster(), topic, this);
    }

    public static String folderName(TopicInfo topic, Direction direction) {
        return direction.name().toLowerCase(Locale.ROOT) + "-" + StoreLayout.VERSION + "-" + topic.id();
    }

    public Follower follower() {
        return follower;
    }

    public void announceTo(RowListener listener) {
        listeners.add(listener);
    }

    public List<List<String>> find(List<String> ids, Budget budget) {
        replacing.readLock().lock();
        try {
            if (store == null) {
                follower.throwIfFailed();
                throw new CancellationException("The store of " + list.name() + " is closed");
            }
            return pairs.find(store, ids, budget);
        } finally {
            replacing.readLock().unlock();
        }
    }

    /** As {@link #find}, but empty at once where that would wait for a build. */
    Optional<List<String>> findUnlessBuilding(String id) {
        if (!replacing.readLock().tryLock()) {
            return Optional.empty();
        }
        try {
            return Optional.of(find(List.of(id), Budget.unlimited()).get(0));
        } finally {
            replacing.readLock().unlock();
        }
    }

    /** A list has no tombstones to miss, so a store can be trusted however long it has been away. */
    @Override
    public Map<Integer, Long> open(TopicInfo now) {
        DurableTopics.whole(now);
        replacing.writeLock().lock();
        try {
            closeStore();
            topic = now;
            Offsets offsets = new Offsets(list.cluster(), now);
            store = RowStore.open(folder(), pairs.layout(), context.memory()).orElse(null);
            if (store == null
                    || Offsets.distance(positions(), offsets.starts()) > 0
                    || Offsets.distance(offsets.highWatermarks(), positions()) > 0) {
                build();
            }
            return positions();
        } finally {
            replacing.writeLock().unlock();
        }
    }

    @Override
    public void apply(Iterable<ConsumerRecord<byte[], byte[]>> records, Map<Integer, Long> positions) {
        if (!update(records, requireNonNull(positions.get(0)))) {
            build();
        }
    }

    /** @return false, with nothing done, if the records complete an overwrite */
    private boolean update(Iterable<ConsumerRecord<byte[], byte[]>> records, long next) {
        // A build reads to the topic's end, and so may be ahead of the follower.
        long reached = requireNonNull(positions().get(0));
        List<Object[]> rows = new ArrayList<>();
        try (StoreUpdate update = requireNonNull(store).update()) {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                ListRecord read = record.offset() < reached ? null : ListRecord.read(record);
                if (read instanceof ListRecord.Complete) {
                    return false;
                } else if (read instanceof ListRecord.Entry entry) {
                    PairLayout.put(update.feed(), entry.oldId(), entry.newId());
                    rows.add(new Object[] {entry.oldId(), entry.newId()});
                }
            }
            update.commit(checkpoint(Math.max(reached, next)));
        }
        listeners.forEach(listener -> listener.announce(rows.stream()));
        return true;
    }

    private void build() {
        ListLog log = new ListLog(list, topic);
        replacing.writeLock().lock();
        try (Step step = context.progress().begin(Step.LOADING + list.name());
                ListBuild build =
                        new ListBuild(folder(), pairs.layout(), context, step, Suppliers.memoize(log::size)::get)) {
            closeStore();
            store = build.finish(checkpoint(log.replayStable(build)));
            listeners.forEach(listener -> listener.arrivals().announceAll());
        } catch (IOException failure) {
            throw FileFailures.cannot("build the store in " + folder(), failure);
        } finally {
            replacing.writeLock().unlock();
        }
    }

    private Path folder() {
        return context.folder().resolve(folderName(topic, direction));
    }

    private Map<Integer, Long> positions() {
        return requireNonNull(store).checkpoint().positions();
    }

    private static Checkpoint checkpoint(long position) {
        return new Checkpoint(Map.of(0, position), Instant.now(), Map.of());
    }

    private void closeStore() {
        if (store != null) {
            store.close();
            store = null;
        }
    }

    @Override
    public Optional<Size> size() {
        return Optional.ofNullable(store).flatMap(RowStore::size);
    }

    @Override
    public void close() {
        follower.close();
        replacing.writeLock().lock();
        try {
            closeStore();
        } finally {
            replacing.writeLock().unlock();
        }
    }
}
