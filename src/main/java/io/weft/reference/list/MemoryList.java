package io.weft.reference.list;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.weft.reference.Budget;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pairs in the heap. Any number of threads may read it while none changes it. */
public final class MemoryList implements ListView {
    private final Map<String, String> newIds = new HashMap<>();

    /** The reverse index. It is built when the list is first read backward. */
    private @Nullable SetMultimap<String, String> oldIds;

    public void put(String oldId, String newId) {
        String replaced = newIds.put(oldId, newId);
        if (oldIds != null) {
            oldIds.remove(replaced, oldId);
            oldIds.put(newId, oldId);
        }
    }

    public void remove(String oldId) {
        String removed = newIds.remove(oldId);
        if (oldIds != null) {
            oldIds.remove(removed, oldId);
        }
    }

    /** A view, from old id to new. */
    public Map<String, String> pairs() {
        return Collections.unmodifiableMap(newIds);
    }

    public List<String> find(Direction direction, String id) {
        if (direction == Direction.BACK) {
            return List.copyOf(wayBack().get(id));
        }
        String newId = newIds.get(id);
        return newId == null ? List.of() : List.of(newId);
    }

    @Override
    public List<List<String>> find(Direction direction, List<String> ids, Budget budget) {
        return ids.stream().map(id -> find(direction, id)).toList();
    }

    private synchronized SetMultimap<String, String> wayBack() {
        if (oldIds == null) {
            SetMultimap<String, String> inverse = HashMultimap.create();
            newIds.forEach((oldId, newId) -> inverse.put(newId, oldId));
            oldIds = inverse;
        }
        return oldIds;
    }
}
