package io.weft.load;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.time.Duration;

/** The shares of partitioned references that this instance's tasks need. */
public final class ShareDemand {
    /** Tasks open one by one, and each change of a store means reading its topic again. */
    private static final Duration SETTLING = Duration.ofSeconds(1);

    /** A share that is given up often comes straight back, as when an instance restarts. */
    private static final Duration SHRINKING = Duration.ofSeconds(10);

    private final Multiset<Integer> tasks = HashMultiset.create();
    private long changedAt = System.nanoTime();

    public synchronized void open(int share) {
        tasks.add(share);
        changedAt = System.nanoTime();
    }

    public synchronized void close(int share) {
        tasks.remove(share);
        changedAt = System.nanoTime();
    }

    /** A bit for each share. */
    synchronized long wanted() {
        return tasks.elementSet().stream().mapToLong(share -> 1L << share).sum();
    }

    synchronized boolean isSettled() {
        return !tasks.isEmpty() && age().compareTo(SETTLING) > 0;
    }

    /** Whether a store with these shares should be built again. */
    synchronized boolean outgrows(long held) {
        return isSettled() && wanted() != held && ((wanted() & ~held) != 0 || age().compareTo(SHRINKING) > 0);
    }

    private Duration age() {
        return Duration.ofNanos(System.nanoTime() - changedAt);
    }
}
