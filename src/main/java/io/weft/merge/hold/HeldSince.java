package io.weft.merge.hold;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * When a held record began to wait, in milliseconds of the wall clock. The deadline is not stored, so a change of
 * {@code wait} also applies to the records that are already held.
 *
 * @param queuedAt when it was queued behind another record of its Kafka key, or 0. All its waits count from then, so
 *     that a queue of misses expires after one wait and not after one for each record.
 * @param missedAt for each reference that it has missed, the time of the first miss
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
