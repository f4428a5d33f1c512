package io.weft.merge.hold;

import org.jspecify.annotations.Nullable;

/** A held record's place in memory. The records of one Kafka key form a queue, of which only the first is ever due. */
public final class HeldEntry {
    public final long id;

    /** A hash of its Kafka key, or 0 if it has none. A collision only makes one record queue behind another. */
    public final long queue;

    /** The second in which it was first held. */
    public final long since;

    /** The hash of the grouping key that it waits for. */
    long awaited;

    long retryAt;
    public boolean first;

    /** Whether it has not been tried since it came first, so that those behind it may well be ready too. */
    public boolean untried = true;

    @Nullable
    public HeldEntry next;

    public HeldEntry(long id, long queue, long since) {
        this.id = id;
        this.queue = queue;
        this.since = since;
    }
}
