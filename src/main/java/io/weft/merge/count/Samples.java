package io.weft.merge.count;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What is kept of committed batches beside their counts. Nothing is gathered until someone listens. */
public final class Samples {
    public static final int MOST_REJECTS = 20;

    private final Collection<byte[]> rejects = EvictingQueue.create(MOST_REJECTS);
    private volatile @Nullable LongConsumer latencies;

    /** @param latencies takes, for each batch, the age of its oldest record at the commit, in milliseconds */
    public void listen(LongConsumer latencies) {
        this.latencies = latencies;
    }

    public boolean isWanted() {
        return latencies != null;
    }

    /** @param lastRejects as JSON, oldest first */
    public synchronized void commit(long oldestTimestamp, Collection<byte[]> lastRejects) {
        if (latencies != null) {
            latencies.accept(Math.max(0, System.currentTimeMillis() - oldestTimestamp));
        }
        rejects.addAll(lastRejects);
    }

    /** As JSON, newest first. */
    public synchronized List<byte[]> recentRejects() {
        return Lists.reverse(List.copyOf(rejects));
    }
}
