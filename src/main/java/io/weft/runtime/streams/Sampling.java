package io.weft.runtime.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.EvictingQueue;
import io.weft.merge.Merged;
import io.weft.merge.Outcome;
import io.weft.merge.count.Samples;
import java.util.Collection;

/** Takes a batch's age and its last rejects for the {@link Samples}, to be shown once the batch is committed. */
final class Sampling {
    private Sampling() {}

    static void sample(Merged merged, TaskContext taskContext) {
        Samples samples = taskContext.committedCounts().samples();
        if (!samples.isWanted() || merged.outcomes().isEmpty()) {
            return;
        }
        int rejectsIndex = taskContext.plan().rejectsIndex();
        Collection<byte[]> rejects = EvictingQueue.create(Samples.MOST_REJECTS);
        long oldest = Long.MAX_VALUE;
        for (Outcome outcome : merged.outcomes()) {
            oldest = Math.min(oldest, outcome.record().timestamp());
            if (outcome.messages().size() == 1 && outcome.messages().get(0).destination() == rejectsIndex) {
                rejects.add(requireNonNull(outcome.messages().get(0).value()));
            }
        }
        long timestamp = oldest;
        merged.counts().onCommit(() -> samples.commit(timestamp, rejects));
    }
}
