package io.weft.support;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The watched threads of one run. */
public final class Heartbeats {
    private final Set<Heartbeat> watched = ConcurrentHashMap.newKeySet();

    /** Watches the calling thread until it closes the heartbeat. */
    public Heartbeat watch() {
        Heartbeat heartbeat = new Heartbeat(this);
        watched.add(heartbeat);
        return heartbeat;
    }

    <T> Callable<T> watched(Callable<T> work) {
        return () -> {
            try (Heartbeat unused = watch()) {
                return work.call();
            }
        };
    }

    /** A pool whose threads are watched while they have a task. */
    public ExecutorService pool(String name, int threads) {
        return new ThreadPoolExecutor(
                threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Futures.threads(name)) {
            @Override
            public void execute(Runnable task) {
                super.execute(() -> {
                    try (Heartbeat unused = watch()) {
                        task.run();
                    }
                });
            }
        };
    }

    /** For each watched thread, the time since it last made progress. */
    public Map<String, Duration> idleTimes() {
        return watched.stream().collect(Collectors.toMap(Heartbeat::thread, Heartbeat::idleTime, Comparators::max));
    }

    void remove(Heartbeat heartbeat) {
        watched.remove(heartbeat);
    }
}
