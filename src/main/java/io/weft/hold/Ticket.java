package io.weft.hold;

import org.jspecify.annotations.Nullable;

/** A held record's place in memory. The records of one Kafka key form a queue, of which only the first is ever due. */
final class Ticket {
    final long id;

    /** A hash of its Kafka key, or 0 if it has none. A collision only makes one record queue behind another. */
    final long queue;

    /** The second in which it was first held. */
    final long since;

    /** The hash of the grouping key that it waits for. */
    long awaited;

    long retryAt;
    boolean first;

    /** Whether it has not been tried since it came first, so that those behind it may well be ready too. */
    boolean untried = true;

    @Nullable
    Ticket next;

    Ticket(long id, long queue, long since) {
        this.id = id;
        this.queue = queue;
        this.since = since;
    }
}
