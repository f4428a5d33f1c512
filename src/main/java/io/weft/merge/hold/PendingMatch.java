package io.weft.merge.hold;

import java.util.Map;

/**
 * What a held record waits for.
 *
 * @param key the {@link Arrivals#hash} of the join key that it missed
 * @param retryAt when it is retried even if no row of that key has arrived
 */
public record PendingMatch(HeldSince hold, long key, long retryAt) {
    /** For a record that waits only for the earlier records of its Kafka key. */
    static PendingMatch behind(HeldSince hold, long now) {
        return new PendingMatch(hold.equals(HeldSince.NONE) ? new HeldSince(now, Map.of()) : hold, 0, Long.MAX_VALUE);
    }
}
