package io.weft.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.failure.Futures;
import io.weft.failure.Patience;
import io.weft.failure.Pulse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private static final Duration LIMIT = Duration.ofMillis(100);
    private static final Map<String, Duration> SILENT = Map.of("silent", Duration.ofHours(1), "busy", Duration.ZERO);

    private final Patience patience = Patience.endless();
    private final Watchdog watchdog = new Watchdog(patience, LIMIT);

    @AfterEach
    void endWaits() {
        patience.end();
    }

    @Test
    void aLoadExcusesEveryThreadAndTheClockThenStartsAgain() {
        Watchdog lenient = new Watchdog(patience, Duration.ofSeconds(1));
        await().until(() -> lenient.look(SILENT, false).equals(List.of("silent")));
        assertThat(lenient.look(SILENT, true)).isEmpty();
        assertThat(lenient.look(SILENT, false)).isEmpty();
        await().until(() -> lenient.look(SILENT, false).equals(List.of("silent")));
    }

    @Test
    void aMergeThreadThatStandsStillIsNamedAndAnIdleOneIsNot() {
        ExecutorService merges = patience.pulses().pool("merge", 1);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        merges.execute(release::join);
        await().until(() -> stuck().equals(List.of("weft-merge-0")));
        release.complete(true);
        await().until(() -> patience.pulses().silences().isEmpty());
        merges.shutdown();
    }

    @Test
    void aStuckWorkerIsNamedAndNotTheThreadThatWaitsForIt() {
        ExecutorService merges = patience.pulses().pool("merge", 1);
        ExecutorService workers = Futures.pool("lookup", 1);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        merges.execute(() -> Pulse.join(workers.submit(Pulse.passOn(release::join))));
        await().until(() -> stuck().equals(List.of("weft-lookup-0")));
        release.complete(true);
        merges.shutdown();
        workers.shutdown();
    }

    @Test
    void aThreadThatRestsInALoopIsNotStuck() {
        patience.pulses().pool("follower", 1).submit(() -> {
            while (true) {
                patience.rest(10);
            }
        });
        Watchdog lenient = new Watchdog(patience, Duration.ofSeconds(1));
        await().until(() -> patience.pulses().silences().containsKey("weft-follower-0"));
        await().during(Duration.ofMillis(1500))
                .until(() -> lenient.look(patience.pulses().silences(), false).isEmpty());
    }

    private List<String> stuck() {
        return watchdog.look(patience.pulses().silences(), false);
    }
}
