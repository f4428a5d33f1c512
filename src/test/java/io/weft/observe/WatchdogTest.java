package io.weft.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.support.Futures;
import io.weft.support.Heartbeat;
import io.weft.support.Retrier;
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

    private final Retrier retrier = Retrier.endless();
    private final Watchdog watchdog = new Watchdog(retrier, LIMIT);

    @AfterEach
    void endWaits() {
        retrier.cancellation().cancel();
    }

    @Test
    void aLoadExcusesEveryThreadAndTheClockThenStartsAgain() {
        Watchdog lenient = new Watchdog(retrier, Duration.ofSeconds(1));
        await().until(() -> lenient.findStuck(SILENT, false).equals(List.of("silent")));
        assertThat(lenient.findStuck(SILENT, true)).isEmpty();
        assertThat(lenient.findStuck(SILENT, false)).isEmpty();
        await().until(() -> lenient.findStuck(SILENT, false).equals(List.of("silent")));
    }

    @Test
    void aMergeThreadThatStandsStillIsNamedAndAnIdleOneIsNot() {
        ExecutorService merges = retrier.heartbeats().pool("merge", 1);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        merges.execute(release::join);
        await().until(() -> stuck().equals(List.of("weft-merge-0")));
        release.complete(true);
        await().until(() -> retrier.heartbeats().idleTimes().isEmpty());
        merges.shutdown();
    }

    @Test
    void aStuckWorkerIsNamedAndNotTheThreadThatWaitsForIt() {
        ExecutorService merges = retrier.heartbeats().pool("merge", 1);
        ExecutorService workers = Futures.pool("lookup", 1);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        merges.execute(() -> Heartbeat.join(workers.submit(Heartbeat.passOn(release::join))));
        await().until(() -> stuck().equals(List.of("weft-lookup-0")));
        release.complete(true);
        merges.shutdown();
        workers.shutdown();
    }

    @Test
    void aThreadThatRestsInALoopIsNotStuck() {
        retrier.heartbeats().pool("follower", 1).submit(() -> {
            while (true) {
                retrier.cancellation().sleep(10);
            }
        });
        Watchdog lenient = new Watchdog(retrier, Duration.ofSeconds(1));
        await().until(() -> retrier.heartbeats().idleTimes().containsKey("weft-follower-0"));
        await().during(Duration.ofMillis(1500))
                .until(() -> lenient.findStuck(retrier.heartbeats().idleTimes(), false)
                        .isEmpty());
    }

    private List<String> stuck() {
        return watchdog.findStuck(retrier.heartbeats().idleTimes(), false);
    }
}
