package io.weft.merge.count;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The held records of this process, by the partition of their task. */
public final class HeldRecordGauge {
    private static final Logger LOG = LoggerFactory.getLogger(HeldRecordGauge.class);

    private static final Duration REMINDER = Duration.ofMinutes(1);

    /** A held record's ticket takes up to half of this, and the rest of the heap is left for merging. */
    private static final int HEAP_PER_RECORD = 400;

    /** The property lets a test reach the limit with few records. */
    private final long most =
            Long.getLong("weft.mostWaiting", Runtime.getRuntime().maxMemory() / HEAP_PER_RECORD);

    private long warnedAt = System.nanoTime() - REMINDER.toNanos();
    private final AtomicBoolean full = new AtomicBoolean();
    private final Map<Integer, Held> committed = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> current = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    private record Held(int count, Optional<Instant> oldest) {}

    /** What the task holds now, committed or not. */
    public void update(int partition, int count) {
        current.put(partition, count);
        weigh();
    }

    /** Whether the input must pause until some are released. */
    public boolean isFull() {
        return full.get();
    }

    private synchronized void weigh() {
        boolean isFull = currentCount() >= most;
        if (!full.getAndSet(isFull) && isFull && System.nanoTime() - warnedAt > REMINDER.toNanos()) {
            warnedAt = System.nanoTime();
            LOG.warn(
                    "{} records are held, which is all that this heap takes. The input pauses until some are released",
                    most);
        }
    }

    public void commit(int partition, int count, Optional<Instant> oldest) {
        update(partition, count);
        committed.put(partition, new Held(count, oldest));
    }

    /** The task is closed, and its records are now its next owner's to count, unless the whole process is stopping. */
    public void handOver(int partition) {
        if (!stopping) {
            committed.remove(partition);
            current.remove(partition);
            weigh();
        }
    }

    public void stopping() {
        stopping = true;
    }

    /** The tasks are about to open again. */
    public void reset() {
        stopping = false;
        Set.copyOf(current.keySet()).forEach(this::handOver);
    }

    public long count() {
        return committed.values().stream().mapToLong(Held::count).sum();
    }

    /** Those that are not yet committed count too. */
    public long currentCount() {
        return current.values().stream().mapToLong(Integer::longValue).sum();
    }

    /** When the record that has waited longest was held. */
    public Optional<Instant> oldest() {
        return committed.values().stream()
                .flatMap(held -> held.oldest().stream())
                .min(Comparator.naturalOrder());
    }
}
