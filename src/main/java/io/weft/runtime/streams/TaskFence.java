package io.weft.runtime.streams;

import io.weft.connector.kafka.Fence;
import io.weft.support.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/**
 * One task's use of the {@link Fence}. A pass covers every record that was written before it began, not only the batch
 * at hand, so a backlog needs two passes in all and not one for each batch.
 */
public final class TaskFence {
    /** In place of an offset: a pass that begins now is needed, as before a wait may expire. */
    static final long AFRESH = -1;

    private final Fence fence;
    private final Supplier<Future<Long>> inputEnd;

    /** Records before this offset were written before a pass that is over. */
    private long covered;

    /** Where the input partition ended at some time that is now past. */
    private Future<Long> earlierEnd = CompletableFuture.completedFuture(0L);

    public TaskFence(Fence fence, Supplier<Future<Long>> inputEnd) {
        this.fence = fence;
        this.inputEnd = inputEnd;
    }

    /** Returns once the record at this offset, which has been read, may be looked up. */
    public void cover(long offset) {
        if ((offset >= covered || offset == AFRESH) && fence.isNeeded()) {
            long written = Math.max(offset + 1, knownEnd());
            earlierEnd = inputEnd.get();
            fence.pass();
            covered = Math.max(covered, written);
        }
    }

    /** An answer that has not come, or is a failure, only costs another pass. */
    private long knownEnd() {
        try {
            return earlierEnd.isDone() ? Futures.join(earlierEnd) : 0;
        } catch (KafkaException unknown) {
            return 0;
        }
    }
}
