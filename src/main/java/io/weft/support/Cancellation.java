package io.weft.support;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The signal that stops a run. Long work checks it now and then, and every wait goes through it. Both also count as a
 * {@link Heartbeat} of the calling thread.
 */
public final class Cancellation {
    private final CountDownLatch cancelled = new CountDownLatch(1);

    /** Makes every check and every sleep, now and later, throw a {@link CancellationException}. */
    public void cancel() {
        cancelled.countDown();
    }

    public boolean isCancelled() {
        return cancelled.getCount() == 0;
    }

    public void throwIfCancelled() {
        Heartbeat.beat();
        if (isCancelled()) {
            throw new CancellationException("Stopped");
        }
    }

    /** @throws CancellationException as soon as the run is cancelled or the thread is interrupted */
    public void sleep(long millis) {
        Heartbeat.beat();
        try {
            if (!cancelled.await(millis, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new CancellationException("Stopped while waiting");
    }
}
