package io.weft.merge.hold;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * Since when a held record has waited, in milliseconds of the wall clock. The length of a wait is the topology's, so a
 * changed one applies to what is held already.
 *
 * @param queuedAt when it fell in behind another record of its Kafka key, or 0. All its waits count from then, so that a
 *     queue of misses takes one wait in all and not one each.
 * @param missedAt by reference
 */
public record HeldSince(long queuedAt, Map<String, Long> missedAt) {
    public static final HeldSince NONE = new HeldSince(0, Map.of());

    /** When it was first held. */
    public long since() {
        return queuedAt != 0 ? queuedAt : Collections.min(missedAt.values());
    }

    long since(String reference, long now) {
        return queuedAt != 0 ? queuedAt : missedAt.getOrDefault(reference, now);
    }

    HeldSince missing(String reference, long now) {
        if (queuedAt != 0 || missedAt.containsKey(reference)) {
            return this;
        }
        Map<String, Long> more = new HashMap<>(missedAt);
        more.put(reference, now);
        return new HeldSince(0, more);
    }
}
