package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.reference.list.Direction;
import io.weft.reference.list.MemoryList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Read-your-writes for an xref list: the pairs that one task has written, kept until the list's local store has them.
 * An aborted transaction closes the task and discards this too, so no later record sees an aborted write.
 */
final class OwnWrites {
    /** Past this many, the task waits for the store to catch up. */
    private static final int MOST_KEPT = 100_000;

    private final String list;
    private final ListStores stores;
    private final MemoryList earlier = new MemoryList();
    private final Deque<Batch> batches = new ArrayDeque<>();

    /** The batch that wrote each pair of {@link #earlier}. */
    private final Map<String, Batch> writers = new HashMap<>();

    /**
     * The writes of the batch that is being merged. They are kept apart, since that batch may be abandoned for a
     * smaller one.
     */
    private MemoryList current = new MemoryList();

    private boolean started;

    private static final class Batch {
        final Set<String> oldIds;

        /** Tells whether the store has this batch. The stream thread sets it once the batch is committed. */
        volatile @Nullable BooleanSupplier stored;

        Batch(Set<String> oldIds) {
            this.oldIds = oldIds;
        }
    }

    OwnWrites(String list, ListStores stores) {
        this.list = list;
        this.stores = stores;
    }

    /**
     * Forgets the writes that the store now has. It must be called before the batch's lookups, or those could miss a
     * write that is forgotten here.
     */
    void beginBatch() {
        current = new MemoryList();
        if (!started) {
            // What the task's last owner committed may lie behind another writer's open transaction.
            stores.awaitWrites(list);
            started = true;
        }
        long committed =
                batches.stream().takeWhile(batch -> batch.stored != null).count();
        boolean awaited = committed > 0 && writers.size() > MOST_KEPT;
        if (awaited) {
            stores.awaitWrites(list);
        }
        while (committed-- > 0
                && (awaited || requireNonNull(batches.element().stored).getAsBoolean())) {
            Batch batch = batches.remove();
            batch.oldIds.stream().filter(oldId -> writers.remove(oldId, batch)).forEach(earlier::remove);
        }
    }

    void put(String oldId, String newId) {
        current.put(oldId, newId);
    }

    /** @param stored what the list's store has for the id */
    List<String> cover(Direction direction, String id, List<String> stored) {
        return current.cover(
                direction, current.find(direction, id), earlier.cover(direction, earlier.find(direction, id), stored));
    }

    /** Whether the current batch has written a pair with this id. */
    boolean hasTouched(Direction direction, String id) {
        return !current.find(direction, id).isEmpty();
    }

    /** Keeps the writes of the current batch, whose messages will now be sent. */
    void endBatch(List<Runnable> afterCommit) {
        if (!current.pairs().isEmpty()) {
            Batch batch = new Batch(current.pairs().keySet());
            current.pairs().forEach((oldId, newId) -> {
                earlier.put(oldId, newId);
                writers.put(oldId, batch);
            });
            batches.add(batch);
            afterCommit.add(() -> batch.stored = stores.watchWrites(list));
        }
    }
}
