package io.weft.reference;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Remembers the rows of recent keys, and so may give rows that are out of date. It never remembers a miss. */
public final class CachedReference implements Reference {
    private final Reference reference;
    private final Cache<JoinKey, List<Object[]>> cache;

    /** @param rows the most that are kept, over all keys */
    public record Limits(int rows, Duration age) {}

    public CachedReference(Reference reference, Limits limits) {
        this.reference = reference;
        this.cache = CacheBuilder.newBuilder()
                .maximumWeight(limits.rows())
                .<JoinKey, List<Object[]>>weigher((key, rows) -> rows.size())
                .expireAfterWrite(limits.age())
                .build();
    }

    @Override
    public List<List<Object[]>> lookUp(List<JoinKey> keys, Budget budget) {
        Map<JoinKey, List<Object[]>> found = new HashMap<>(cache.getAllPresent(keys));
        found.values().forEach(rows -> budget.spend(rows.size()));
        List<JoinKey> unknown =
                keys.stream().filter(key -> !found.containsKey(key)).toList();
        List<List<Object[]>> fetched = unknown.isEmpty() ? List.of() : reference.lookUp(unknown, budget);
        for (int i = 0; i < unknown.size(); i++) {
            if (!fetched.get(i).isEmpty()) {
                cache.put(unknown.get(i), fetched.get(i));
                found.put(unknown.get(i), fetched.get(i));
            }
        }
        return keys.stream().map(key -> found.getOrDefault(key, List.of())).toList();
    }
}
