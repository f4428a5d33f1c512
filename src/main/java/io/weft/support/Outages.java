package io.weft.support;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Tracks which services the threads of a run are waiting for, for the status and the metrics. */
public final class Outages {
    /**
     * If a retry has run this long without failing, its outage is over, and it is doing long work such as copying a
     * table.
     */
    private static final long FORGET_NANOS = Duration.ofMinutes(2).toNanos();

    private record Wait(String awaited, long began, long lastFailure) {}

    private final Map<Thread, Wait> waits = new ConcurrentHashMap<>();
    private volatile long lastFailure = System.nanoTime();

    void failed(OutageException outage) {
        long now = System.nanoTime();
        lastFailure = now;
        waits.compute(
                Thread.currentThread(),
                (thread, earlier) ->
                        new Wait(String.valueOf(outage.getMessage()), earlier == null ? now : earlier.began(), now));
    }

    boolean isAwaited() {
        return waits.containsKey(Thread.currentThread());
    }

    /**
     * Notes that the calling thread's outage is over. {@link Retrier} does this when a call returns, so only a call
     * that goes on indefinitely, such as the loop that writes a table, has to do it itself.
     */
    public void ended() {
        waits.remove(Thread.currentThread());
    }

    /** Each service that is unavailable, with the longest time that any thread has waited for it. */
    public Map<String, Duration> current() {
        long now = System.nanoTime();
        return waits.values().stream()
                .filter(wait -> now - wait.lastFailure() < FORGET_NANOS)
                .collect(Collectors.toMap(
                        Wait::awaited, wait -> Duration.ofNanos(now - wait.began()), Comparators::max, TreeMap::new));
    }

    /** The time since a call last met an outage, or since the start. */
    public Duration timeSinceLastFailure() {
        return Duration.ofNanos(System.nanoTime() - lastFailure);
    }
}
