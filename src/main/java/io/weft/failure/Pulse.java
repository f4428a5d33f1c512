package io.weft.failure;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * The sign of life of a thread that must keep moving. The static methods work on the calling thread's pulse, and do
 * nothing on a thread that has none.
 */
public final class Pulse implements AutoCloseable {
    private static final ThreadLocal<Pulse> CURRENT = new ThreadLocal<>();

    private final Pulses pulses;
    private final String thread = Thread.currentThread().getName();
    private volatile long last = System.nanoTime();
    private volatile boolean waitsForOthers;

    Pulse(Pulses pulses) {
        this.pulses = pulses;
        CURRENT.set(this);
    }

    public static void beat() {
        Pulse pulse = CURRENT.get();
        if (pulse != null) {
            pulse.last = System.nanoTime();
        }
    }

    /** The same work, watched on whichever thread takes it, if this thread is watched. */
    public static <T> Callable<T> passOn(Callable<T> work) {
        Pulse pulse = CURRENT.get();
        return pulse == null ? work : pulse.pulses.watched(work);
    }

    /** Waits for work that was {@linkplain #passOn passed on}. A long queue is no fault, and a stuck worker shows by itself. */
    public static <T> T join(Future<T> work) {
        Pulse pulse = CURRENT.get();
        if (pulse == null) {
            return Futures.join(work);
        }
        pulse.waitsForOthers = true;
        try {
            return Futures.join(work);
        } finally {
            pulse.last = System.nanoTime();
            pulse.waitsForOthers = false;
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
        pulses.remove(this);
    }
}
