package io.weft.store;

import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One batch of live changes. Each sees the ones before it, and lookups see none until {@link #commit}. */
public final class StoreUpdate {
    private final RowStore store;
    private final Map<EntryName, byte[]> pending = new HashMap<>();
    private final RowFeed feed;

    /** The records' entries are merged at the commit, when the store holds its layers still. */
    private final List<Map.Entry<EntryName, byte[]>> added = new ArrayList<>();

    StoreUpdate(RowStore store) {
        this.store = store;
        this.feed = new RowFeed(
                store,
                (table, key, member, value) ->
                        added.add(Map.entry(EntryName.of(table, key.toArray(), member), value.toArray())));
    }

    public RowFeed feed() {
        return feed;
    }

    /** Makes the changes visible and durable, all at once with the checkpoint. */
    public void commit(Checkpoint checkpoint) {
        store.commit(this::merge, feed.state(checkpoint));
    }

    private Map<EntryName, byte[]> merge(Layers layers, StoreState state) {
        Layers.Reader reader = layers.new Reader();
        Function<EntryName, byte[]> current = name -> {
            byte[] value = pending.get(name);
            return value == null ? reader.value(name) : value;
        };
        Deque<Map.Entry<EntryName, byte[]>> derived = new ArrayDeque<>();
        EntryMerger merger = new EntryMerger(
                store,
                new Visibility(layers, state, store.epochMillis()),
                current,
                (table, key, member, value) ->
                        derived.add(Map.entry(EntryName.of(table, key.toArray(), member), value.toArray())));
        for (Map.Entry<EntryName, byte[]> entry : added) {
            for (Map.Entry<EntryName, byte[]> next = entry; next != null; next = derived.poll()) {
                EntryName name = next.getKey();
                pending.put(
                        name,
                        EntryMerger.overwrites(name.table())
                                ? next.getValue()
                                : merger.encodeWithPointer(
                                        name.key(),
                                        merger.merge(
                                                name.table(),
                                                name.key(),
                                                current.apply(name),
                                                List.of(next.getValue()))));
            }
        }
        return pending;
    }
}
