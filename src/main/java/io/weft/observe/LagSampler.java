package io.weft.observe;

import io.weft.reference.Size;
import io.weft.runtime.References;
import io.weft.runtime.RunParts;
import io.weft.support.Futures;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples the lags and the store sizes in the background. They need a call to the cluster or a scan of a store, and a
 * scrape of the metrics must not wait for either.
 */
final class LagSampler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LagSampler.class);
    private static final Duration PERIOD = Duration.ofSeconds(2);

    /**
     * After estimating the store sizes, the sampler waits this many times as long as that took before it does so again.
     */
    private static final int ESTIMATE_FRACTION = 200;

    private final RunParts parts;
    private final ScheduledExecutorService clock = Executors.newScheduledThreadPool(2, Futures.threads("lag-sampler"));
    private final InputLag inputLag = new InputLag();
    private final InputLag routedLag = new InputLag();
    private final Map<String, Size> sizes = new ConcurrentHashMap<>();
    private volatile Map<String, Long> lags = Map.of();
    private long nextEstimate = System.nanoTime();

    /**
     * @param watchdog runs with every sample, so that a stuck thread is logged even if nothing calls the liveness probe
     */
    LagSampler(RunParts parts, Runnable watchdog) {
        this.parts = parts;
        repeat(this::measureLags);
        repeat(() -> {
            watchdog.run();
            parts.references().ifPresent(this::measureSizes);
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The clock runs until it is shut down.
    private void repeat(Runnable reading) {
        Runnable guarded = () -> {
            try {
                reading.run();
            } catch (RuntimeException failure) {
                // The run itself will meet the same outage or failure, and report it.
                LOG.debug("A reading failed", failure);
            }
        };
        clock.scheduleWithFixedDelay(guarded, PERIOD.toMillis() / 4, PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The offsets that a pipe has yet to read; absent if it has no topic, or the cluster does not answer. */
    Optional<Long> lag(String pipe) {
        return Optional.ofNullable(lags.get(pipe));
    }

    Optional<Size> size(String reference) {
        return Optional.ofNullable(sizes.get(reference));
    }

    private void measureLags() {
        Map<String, Long> measured = new HashMap<>();
        try {
            parts.input().ifPresent(input -> {
                measured.put(
                        parts.plan().input().name(),
                        inputLag.measure(input)
                                + Math.round(
                                        parts.routed().map(routedLag::measure).orElse(0L)
                                                * parts.recordsPerRoutedMessage()));
                parts.references()
                        .ifPresent(references -> parts.plan()
                                .references()
                                .forEach(reference -> references
                                        .followers(reference)
                                        .forEach(follower ->
                                                measured.merge(reference.name(), follower.lag(), Math::max))));
            });
        } finally {
            lags = measured;
        }
    }

    private void measureSizes(References references) {
        long began = System.nanoTime();
        if (began - nextEstimate >= 0) {
            parts.plan()
                    .references()
                    .forEach(reference ->
                            references.size(reference).ifPresent(size -> sizes.put(reference.name(), size)));
            nextEstimate = began + (System.nanoTime() - began) * ESTIMATE_FRACTION;
        }
    }

    @Override
    public void close() {
        clock.shutdownNow();
    }
}
