package io.weft.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * The sign of life of a thread that must keep moving. The static methods work on the calling thread's pulse, and do
 * nothing on a thread that has none.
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

    /** The same work, watched on whichever thread takes it, if this thread is watched. */
    public static <T> Callable<T> passOn(Callable<T> work) {
        Heartbeat heartbeat = CURRENT.get();
        return heartbeat == null ? work : heartbeat.heartbeats.watched(work);
    }

    /** Waits for work that was {@linkplain #passOn passed on}. A long queue is no fault, and a stuck worker shows by itself. */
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

    Duration silence() {
        return waitsForOthers ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - last);
    }

    @Override
    public void close() {
        CURRENT.remove();
        heartbeats.remove(this);
    }
}
