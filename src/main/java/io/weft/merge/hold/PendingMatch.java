package io.weft.merge.hold;

import java.util.Map;

/**
 * Why a record has no outcome yet.
 *
 * @param key the {@link Arrivals#hash} of the grouping key that it waits for
 * @param retryAt when it is tried again even if that key has not been announced
 */
public record PendingMatch(HeldSince hold, long key, long retryAt) {
    /** Waits only for the record before it with its Kafka key. */
    static PendingMatch behind(HeldSince hold, long now) {
        return new PendingMatch(hold.equals(HeldSince.NONE) ? new HeldSince(now, Map.of()) : hold, 0, Long.MAX_VALUE);
    }
}
