package io.weft.load;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.reference.GroupKey;
import io.weft.reference.Shares;
import java.time.Duration;
import java.util.List;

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

    /**
     * Opens those shares of the keys that no task has, and returns them. A record that an earlier topology could not read
     * was routed to any share.
     */
    synchronized List<Integer> borrow(List<GroupKey> keys) {
        List<Integer> lacking = keys.stream()
                .map(Shares::of)
                .distinct()
                .filter(share -> !tasks.contains(share))
                .toList();
        lacking.forEach(this::open);
        return lacking;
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
