package io.weft.observe;

import com.google.common.collect.Comparators;
import io.weft.runtime.RunParts;
import io.weft.support.Retrier;
import io.weft.support.progress.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds threads that stand still for no known reason. An outage or a load holds up threads that never meet it
 * themselves, so either excuses them all, and the clock starts again when it is over.
 */
final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    private final Retrier retrier;
    private final Duration limit;
    private long lastLoad = System.nanoTime();
    private List<String> reported = List.of();

    Watchdog(Retrier retrier, Duration limit) {
        this.retrier = retrier;
        this.limit = limit;
    }

    /** The names of the stuck threads. */
    List<String> look(RunParts parts) {
        Map<String, Duration> silences = new TreeMap<>(retrier.heartbeats().silences());
        silences.putAll(new StreamsReadings(parts.streams()).silences());
        return look(
                silences,
                parts.progress().steps().stream().anyMatch(step -> step.label().startsWith(Step.LOADING)));
    }

    synchronized List<String> look(Map<String, Duration> silences, boolean loading) {
        if (loading) {
            lastLoad = System.nanoTime();
        }
        Duration unexcused = Comparators.min(retrier.outages().calm(), Duration.ofNanos(System.nanoTime() - lastLoad));
        List<String> stuck = silences.entrySet().stream()
                .filter(thread -> Comparators.min(thread.getValue(), unexcused).compareTo(limit) > 0)
                .map(Map.Entry::getKey)
                .toList();
        if (!stuck.isEmpty() && !stuck.equals(reported)) {
            LOG.error(
                    "No sign of life for {} s from: {}. Take a thread dump with 'kill -QUIT {}', and restart.",
                    limit.toSeconds(),
                    String.join(", ", stuck),
                    ProcessHandle.current().pid());
        }
        reported = stuck;
        return stuck;
    }
}
