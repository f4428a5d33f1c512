package io.weft.failure;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** What a run is waiting for just now. */
public final class Outages {
    private record Wait(String awaited, long began) {}

    private final Map<Thread, Wait> waits = new ConcurrentHashMap<>();
    private volatile long lastFailure = System.nanoTime();

    void failed(OutageException outage, long began) {
        lastFailure = System.nanoTime();
        waits.put(Thread.currentThread(), new Wait(String.valueOf(outage.getMessage()), began));
    }

    void ended() {
        waits.remove(Thread.currentThread());
    }

    /** Each thing that is away, with the longest time that any thread has waited for it. */
    public Map<String, Duration> current() {
        long now = System.nanoTime();
        return waits.values().stream()
                .collect(Collectors.toMap(
                        Wait::awaited, wait -> Duration.ofNanos(now - wait.began()), Comparators::max, TreeMap::new));
    }

    /** The time since a call last met an outage, or since the start. */
    public Duration calm() {
        return Duration.ofNanos(System.nanoTime() - lastFailure);
    }
}
