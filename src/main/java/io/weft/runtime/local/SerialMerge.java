package io.weft.runtime.local;

import io.weft.connector.LocalRunContext;
import io.weft.merge.InputRecord;
import io.weft.merge.Merged;
import io.weft.merge.Merger;
import io.weft.merge.hold.BatchHolds;
import io.weft.merge.hold.HeldRecordLimit;
import io.weft.merge.hold.HeldRecordStore;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges one batch at a time, for a topology in which a record depends on those before it, or may be held. Batches of new
 * records take turns with batches of held ones that are due. The input is still decoded ahead on all cores.
 */
final class SerialMerge {
    private static final int IDLE_MILLIS = 20;

    /** A local run has one task. The count of held records knows each task by its partition. */
    private static final int TASK = 0;

    private final LocalRunContext context;
    private final InputBatches input;
    private final LocalOutputs outputs;
    private final Merger merger;
    private final int batchSize;

    SerialMerge(LocalRunContext context, InputBatches input, LocalOutputs outputs, Merger merger) {
        this.context = context;
        this.input = input;
        this.outputs = outputs;
        this.merger = merger;
        this.batchSize = context.plan().batchSize();
    }

    /** As {@link ParallelMerge#run}. */
    void run(BooleanSupplier goesOn) {
        while (goesOn.getAsBoolean() && input.hasNext()) {
            outputs.write(outputs.combine(mergeNew(null)));
        }
    }

    /** The same, but it holds the records that wait for a reference row, and returns once the last of them is released. */
    void runHolding(HeldRecordStore held, Runnable catchUp, BooleanSupplier goesOn) {
        outputs.onCommit(() -> context.counts().waiting().commit(TASK, held.size(), held.oldest()));
        HeldRecordLimit limit = new HeldRecordLimit();
        while (goesOn.getAsBoolean() && (input.hasNext() || held.size() > 0)) {
            long now = System.currentTimeMillis();
            boolean due = held.hasDue(now);
            if (due) {
                HeldRecordStore.Retry retry = held.beginRetry(now, batchSize);
                // No wait may expire on a store that is behind.
                catchUp.run();
                Merged merged = merger.merge(retry.records(), retry.holds(now));
                held.endRetry(retry, merged.outcomes());
                outputs.write(outputs.combine(merged));
            }
            limit.update(TASK, held.size());
            if (input.hasNext() && !limit.isReached()) {
                Merged merged = mergeNew(held.holds(now));
                held.addWaiting(merged.outcomes());
                outputs.write(outputs.combine(merged));
            } else if (!due) {
                outputs.commit();
                context.retrier().cancellation().sleep(IDLE_MILLIS);
            }
        }
    }

    private Merged mergeNew(@Nullable BatchHolds holds) {
        List<InputRecord> batch = input.next(batchSize);
        int done = 0;
        try {
            Merged merged = merger.merge(batch, holds);
            done = merged.outcomes().size();
            return merged;
        } finally {
            input.putBack(batch.subList(done, batch.size()));
        }
    }
}
