package io.weft.merge;

import java.util.Map;

/**
 * Why a record has no outcome yet.
 *
 * @param key the {@link Arrivals#hash} of the grouping key that it waits for
 * @param retryAt when it is tried again even if that key has not been announced
 */
public record Wait(Hold hold, long key, long retryAt) {
    /** Waits only for the record before it with its Kafka key. */
    static Wait behind(Hold hold, long now) {
        return new Wait(hold.equals(Hold.NONE) ? new Hold(now, Map.of()) : hold, 0, Long.MAX_VALUE);
    }
}
