package io.weft.runtime.local;

import io.weft.plan.Plan;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.util.concurrent.ExecutorService;

/**
 * The threads that decode and merge.
 *
 * @param window how many chunks or batches may be under way at once, which is what bounds the memory of a run
 */
public record WorkerPool(ExecutorService executor, int window) implements Closeable {
    /** The heap that one batch may need, with its decoded rows, its reference rows and its messages. */
    private static final long HEAP_PER_BATCH = 96L << 20;

    public static WorkerPool of(Plan plan, Retrier retrier) {
        int threads = plan.topology().threads();
        // One more than there are threads, so that none is idle while the oldest result is written.
        long window = Math.min(threads + 1, Runtime.getRuntime().maxMemory() / HEAP_PER_BATCH);
        return new WorkerPool(retrier.heartbeats().pool("merge", threads), (int) Math.max(1, window));
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
