package io.weft.merge.count;

import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The committed number of held records in this process, by the partition of their task. */
public final class HeldRecordGauge {
    private final Map<Integer, Held> committed = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    private record Held(int count, Optional<Instant> oldest) {}

    public void commit(int partition, int count, Optional<Instant> oldest) {
        committed.put(partition, new Held(count, oldest));
    }

    /** The task is closed, and its records are now its next owner's to count, unless the whole process is stopping. */
    public void handOver(int partition) {
        if (!stopping) {
            committed.remove(partition);
        }
    }

    /** From now on the counts stay as they are, for the run's summary. */
    public void stopping() {
        stopping = true;
    }

    /** The tasks are about to open again. */
    public void reset() {
        stopping = false;
        committed.clear();
    }

    public long count() {
        return committed.values().stream().mapToLong(Held::count).sum();
    }

    /** When the record that has waited longest was held. */
    public Optional<Instant> oldest() {
        return committed.values().stream()
                .flatMap(held -> held.oldest().stream())
                .min(Comparator.naturalOrder());
    }
}
