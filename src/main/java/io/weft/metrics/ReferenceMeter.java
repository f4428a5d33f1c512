package io.weft.metrics;

import java.util.concurrent.atomic.LongAdder;

/** The work done for one reference, which counts whether or not its records are committed. */
public final class ReferenceMeter {
    private final LongAdder queries = new LongAdder();
    private final LongAdder unreadable = new LongAdder();

    public void countQuery() {
        queries.increment();
    }

    /** @return how many there have been */
    public long countUnreadable() {
        unreadable.increment();
        return unreadable.sum();
    }

    public long queries() {
        return queries.sum();
    }

    public long unreadable() {
        return unreadable.sum();
    }
}
