package io.weft.merge;

import com.google.common.math.IntMath;
import io.weft.support.Heartbeat;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Works through a batch in slices, with help from idle cores. This is how one input partition uses more than one core.
 * All tasks of a process share one runner, so it knows when they keep the cores busy by themselves.
 */
public final class SliceRunner {
    /** Runs every slice on the calling thread. */
    public static final SliceRunner SERIAL = new SliceRunner(Runnable::run, 1);

    /** Small enough for a slice's records to stay in the processor's cache from decoding to encoding. */
    private static final int SLICE_RECORDS = 500;

    private final Executor helpers;
    private final int cores;
    private final AtomicInteger busy = new AtomicInteger();

    /** Works on the records of a batch from one index up to another. */
    interface Work {
        void run(int from, int to);
    }

    /** @param helpers may be busy, since the caller does all the slices that no helper has begun */
    public SliceRunner(Executor helpers, int cores) {
        this.helpers = helpers;
        this.cores = cores;
    }

    /** Returns or throws only once no slice is running. After a failure, no further slice is begun. */
    void run(int records, Work work) {
        Batch batch = new Batch(records, work);
        int wanted = Math.min(batch.slices - 1, cores - 1 - busy.get());
        for (int i = 0; i < wanted; i++) {
            helpers.execute(batch::work);
        }
        batch.work();
        batch.await();
    }

    private final class Batch {
        private final int records;
        private final int slices;
        private final Work work;
        private final AtomicInteger next = new AtomicInteger();
        private final List<CompletableFuture<Void>> results;
        private volatile boolean failed;

        Batch(int records, Work work) {
            this.records = records;
            this.slices = IntMath.divide(records, SLICE_RECORDS, RoundingMode.UP);
            this.work = work;
            this.results =
                    Stream.generate(CompletableFuture<Void>::new).limit(slices).toList();
        }

        void work() {
            busy.incrementAndGet();
            for (int slice = next.getAndIncrement(); slice < slices; slice = next.getAndIncrement()) {
                try {
                    if (!failed) {
                        work.run(slice * SLICE_RECORDS, Math.min(records, (slice + 1) * SLICE_RECORDS));
                    }
                    results.get(slice).complete(null);
                } catch (RuntimeException | Error failure) {
                    failed = true;
                    results.get(slice).completeExceptionally(failure);
                }
            }
            busy.decrementAndGet();
        }

        void await() {
            Heartbeat.join(CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)));
        }
    }
}
