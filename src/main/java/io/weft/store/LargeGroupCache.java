package io.weft.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupResult;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The decoded rows of join keys that have many, so that a hot key is not read again for every batch. A key gives the same
 * list for as long as its rows are unchanged, so the merge can keep what it works out from that list.
 */
final class LargeGroupCache {
    private static final int LEAST_ENTRIES = 32;

    /** About what a decoded row takes on the heap, as a multiple of its stored bytes and beside them. */
    private static final int HEAP_PER_BYTE = 4;

    private static final int HEAP_PER_ROW = 48;

    private record Cached(LookupResult result, int kilobytes) {}

    private final Cache<ByteBuffer, Cached> groups;
    private volatile boolean used;

    /** @param heapBytes the most that the rows may take */
    LargeGroupCache(long heapBytes) {
        groups = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(heapBytes >> 10)
                .<ByteBuffer, Cached>weigher((key, cached) -> cached.kilobytes())
                .softValues()
                .build();
    }

    @Nullable
    LookupResult get(JoinKey key) {
        Cached cached = used ? groups.getIfPresent(ByteBuffer.wrap(key.bytes())) : null;
        return cached == null ? null : cached.result();
    }

    /** @param entries how many were read for the result, deleted ones included */
    void offer(JoinKey key, LookupResult result, int entries, long storedBytes) {
        if (entries >= LEAST_ENTRIES) {
            used = true;
            groups.put(
                    ByteBuffer.wrap(key.bytes()),
                    new Cached(
                            result, 1 + (int) ((HEAP_PER_BYTE * storedBytes + (long) HEAP_PER_ROW * entries) >> 10)));
        }
    }

    /** The end of a Kafka key does not tell the join keys of its rows, so it empties the whole cache. */
    void invalidate(Map<EntryName, byte[]> changed) {
        if (!used) {
            return;
        }
        if (changed.entrySet().stream()
                .anyMatch(entry -> entry.getKey().table() == Table.OWNERS && endsRows(entry.getValue()))) {
            clear();
        } else {
            changed.keySet().forEach(name -> groups.invalidate(ByteBuffer.wrap(name.key())));
        }
    }

    private static boolean endsRows(byte[] ends) {
        return RowVersion.readAll(ends, 0).stream().anyMatch(end -> end.kind() == RowVersion.Kind.DELETED);
    }

    void clear() {
        groups.invalidateAll();
        used = false;
    }
}
