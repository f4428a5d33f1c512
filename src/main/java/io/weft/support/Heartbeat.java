package io.weft.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * Records when a watched thread last made progress, for the liveness probe. The static methods act on the heartbeat of
 * the calling thread, and do nothing if that thread is not watched.
 */
public final class Heartbeat implements AutoCloseable {
    private static final ThreadLocal<Heartbeat> CURRENT = new ThreadLocal<>();

    private final Heartbeats heartbeats;
    private final String thread = Thread.currentThread().getName();
    private volatile long last = System.nanoTime();
    private volatile boolean waitsForOthers;

    Heartbeat(Heartbeats heartbeats) {
        this.heartbeats = heartbeats;
        CURRENT.set(this);
    }

    public static void beat() {
        Heartbeat heartbeat = CURRENT.get();
        if (heartbeat != null) {
            heartbeat.last = System.nanoTime();
        }
    }

    /** Wraps work for another thread, so that it is watched there if the calling thread is watched. */
    public static <T> Callable<T> passOn(Callable<T> work) {
        Heartbeat heartbeat = CURRENT.get();
        return heartbeat == null ? work : heartbeat.heartbeats.watched(work);
    }

    /**
     * Waits for work that was {@linkplain #passOn passed on}. The caller does not count as stuck meanwhile: the work
     * may only be queued, and if it is stuck, the heartbeat of its own thread shows that.
     */
    public static <T> T join(Future<T> work) {
        Heartbeat heartbeat = CURRENT.get();
        if (heartbeat == null) {
            return Futures.join(work);
        }
        heartbeat.waitsForOthers = true;
        try {
            return Futures.join(work);
        } finally {
            heartbeat.last = System.nanoTime();
            heartbeat.waitsForOthers = false;
        }
    }

    String thread() {
        return thread;
    }

    Duration idleTime() {
        return waitsForOthers ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - last);
    }

    @Override
    public void close() {
        CURRENT.remove();
        heartbeats.remove(this);
    }
}
