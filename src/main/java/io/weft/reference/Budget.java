package io.weft.reference;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A limit that keeps one batch from filling the heap, however many rows its keys have. When it is spent, the merge
 * tries again with fewer records.
 */
public final class Budget {
    private final AtomicLong left;

    /** More was asked for than the budget has. */
    public static final class SpentException extends RuntimeException {
        SpentException() {
            super(null, null, false, false);
        }
    }

    public Budget(long amount) {
        left = new AtomicLong(amount);
    }

    public void spend(long amount) {
        if (left.addAndGet(-amount) < 0) {
            throw new SpentException();
        }
    }

    public static Budget unlimited() {
        return new Budget(Long.MAX_VALUE);
    }
}
