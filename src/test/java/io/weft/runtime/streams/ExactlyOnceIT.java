package io.weft.runtime.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Topics;
import io.weft.testing.Http;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import io.weft.testing.TestTopics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExactlyOnceIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 2);
        topics.create("ref", 1);
        accounts(0, 100);
    }

    @Test
    void noOffsetIsCommittedWhileItsRecordIsUnfinished() {
        Job.Running running = job.start().awaitReady();
        payments(0, 10, 100);
        topics.awaitValues("out", 10);
        // Without its topic the fence cannot be passed, so these stay unfinished through many commits.
        new Topics(topics.cluster()).delete(List.of(topics.name("ref")));
        payments(10, 30_000, 100);
        await().during(Duration.ofSeconds(2)).until(() -> committed() == 10);
        assertThat(running.stop().expect(0).out()).contains(": 10 read");

        topics.create("ref", 1);
        try (TestTopics fresh = new TestTopics()) {
            IntStream.range(0, 100)
                    .forEach(n ->
                            fresh.add(topics.record("ref", "A" + n, "{'id':'A%d','name':'name%d'}".formatted(n, n))));
        }
        job.run(0, "--until-end");
        assertThat(sortedOutput(30_000)).isEqualTo(enriched(0, 30_000, 100));
    }

    @Test
    void anAbortedTransactionIsNeitherSeenNorCountedTwice() {
        Job.Running running =
                job.start("--set", "kafka.commit.interval.ms=1500").awaitReady();
        for (int round = 0; round < 2; round++) {
            long written = Offsets.distance(Map.of(), topics.offsets("out").highWatermarks());
            payments(round * 10_000, round * 10_000 + 10_000, 100);
            await().pollInterval(Duration.ofMillis(10))
                    .until(() ->
                            Offsets.distance(Map.of(), topics.offsets("out").highWatermarks()) > written + 100);
            topics.fenceProducers();
            topics.awaitValues("out", round * 10_000 + 10_000);
        }
        assertThat(running.stop().expect(0).out()).contains(": 20,000 read");
        assertThat(sortedOutput(20_000)).isEqualTo(enriched(0, 20_000, 100));
    }

    @Test
    void aKilledProcessLosesAndRepeatsNothingAndSigtermEndsItCleanly() throws InterruptedException {
        payments(0, 200_000, 100);
        int port = Http.freePort();
        Process killed = job.process("run", "job.yaml", "--http", "127.0.0.1:" + port);
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> committed() > 0);
        killed.destroyForcibly().waitFor();

        Process restarted = job.process("run", "job.yaml", "--http", "127.0.0.1:" + port);
        assertThat(sortedOutput(200_000)).isEqualTo(enriched(0, 200_000, 100));
        await().atMost(Duration.ofMinutes(1)).until(() -> Http.status(port, "/health/ready") == 200);
        assertThat(Http.status(port, "/health/live")).isEqualTo(200);
        restarted.destroy();
        assertThat(restarted.waitFor()).isZero();
    }
}
