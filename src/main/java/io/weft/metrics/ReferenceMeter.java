package io.weft.metrics;

import java.util.concurrent.atomic.LongAdder;

/** The work done for one reference, which counts whether or not its records are committed. */
public final class ReferenceMeter {
    private final LongAdder queries = new LongAdder();
    private final LongAdder unreadable = new LongAdder();

    private final LongAdder unasked = new LongAdder();

    /** Counts a row that a database gave for no key that was asked, and returns how many there have been. */
    public synchronized long countUnasked() {
        unasked.increment();
        return unasked.sum();
    }

    public long unasked() {
        return unasked.sum();
    }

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
