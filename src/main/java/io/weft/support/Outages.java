package io.weft.support;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** What a run is waiting for just now. */
public final class Outages {
    /** A retry that has not failed for this long is at work again, as when it copies a whole table. */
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

    /** The calling thread has what it waited for. A call that never returns says so itself. */
    public void ended() {
        waits.remove(Thread.currentThread());
    }

    /** Each thing that is away, with the longest time that any thread has waited for it. */
    public Map<String, Duration> current() {
        long now = System.nanoTime();
        return waits.values().stream()
                .filter(wait -> now - wait.lastFailure() < FORGET_NANOS)
                .collect(Collectors.toMap(
                        Wait::awaited, wait -> Duration.ofNanos(now - wait.began()), Comparators::max, TreeMap::new));
    }

    /** The time since a call last met an outage, or since the start. */
    public Duration calm() {
        return Duration.ofNanos(System.nanoTime() - lastFailure);
    }
}
