package io.weft.failure;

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
public final class Pulses {
    private final Set<Pulse> watched = ConcurrentHashMap.newKeySet();

    /** Watches the calling thread until it closes the pulse. */
    public Pulse watch() {
        Pulse pulse = new Pulse(this);
        watched.add(pulse);
        return pulse;
    }

    <T> Callable<T> watched(Callable<T> work) {
        return () -> {
            try (Pulse unused = watch()) {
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
                    try (Pulse unused = watch()) {
                        task.run();
                    }
                });
            }
        };
    }

    /** For each thread, how long it has given no sign of life. */
    public Map<String, Duration> silences() {
        return watched.stream().collect(Collectors.toMap(Pulse::thread, Pulse::silence, Comparators::max));
    }

    void remove(Pulse pulse) {
        watched.remove(pulse);
    }
}
