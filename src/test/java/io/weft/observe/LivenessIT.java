package io.weft.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.testing.FakeRegistry;
import io.weft.testing.Http;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LivenessIT extends KafkaTest {
    private static final String[] TRAPPED = {
        "--stuck-after", "3s", "--set", "kafka.consumer.interceptor.classes=" + Trap.class.getName()
    };
    private static final Duration PAST_THE_LIMIT = Duration.ofSeconds(5);

    private final CompletableFuture<Boolean> release = new CompletableFuture<>();
    private int port;

    @BeforeEach
    void createTopics() {
        topics.create("in", 1);
        topics.create("ref", 1);
        accounts(0, 1);
    }

    @AfterEach
    void releaseThreads() {
        release.complete(true);
    }

    @ParameterizedTest
    @CsvSource({"in, StreamThread-", "ref, weft-follow-"})
    void aStuckThreadIsNotLiveUntilItMovesAgain(String topic, String thread) {
        port = job.start(TRAPPED).awaitReady().port();
        Trap.RELEASES.put(topics.name(topic), release);
        accounts(1, 2);
        payments(0, 2, 2);

        awaitStatus("/state", "stuck");
        await().until(() -> Http.status(port, "/health/live") == 503);
        awaitStatus("/stuckThreads/0", thread);
        release.complete(true);
        assertThat(sortedOutput(2)).isEqualTo(enriched(0, 2, 2));
        await().until(() -> Http.status(port, "/health/live") == 200);
    }

    @Test
    void aLongLoadIsLiveAndNotReady() throws Exception {
        Trap.RELEASES.put(topics.name("ref"), release);
        Job.Running weft = job.start(TRAPPED);
        port = weft.port();
        awaitStatus("/progress/0/step", "Loading a");

        staysLive();
        awaitStatus("/state", "loading");
        assertThat(Stream.of(
                        Http.status(port, "/health/ready"),
                        Http.status(port, "/xref/list/id"),
                        Http.status(port, "/references/a?key=A0")))
                .containsOnly(503);
        assertThat(Http.get(port, "/metrics").body()).containsPattern("weft_reference_load_ratio\\{.*} 0\\.0");
        release.complete(true);
        weft.awaitReady();
    }

    @Test
    void anOutageIsLiveAndIsNamed() throws Exception {
        try (FakeRegistry registry = FakeRegistry.start()) {
            String schema =
                    "{\"type\":\"record\",\"name\":\"T\",\"fields\":[{\"name\":\"n\",\"type\":\"int\"},{\"name\":\"acct\",\"type\":\"string\"}]}";
            job.write("t.avsc", schema)
                    .topology(ENRICH.replace("types: {n: INT, acct: VARCHAR}", "format: avro, schema: t.avsc")
                            + "registry: {url: '" + registry.url() + "'}\n");
            port = job.start("--stuck-after", "3s").awaitReady().port();
            int id = registry.register(topics.name("in") + "-value", schema);
            registry.failNext(Integer.MAX_VALUE, 503);
            topics.add(new ProducerRecord<>(topics.name("in"), new byte[] {0, 0, 0, 0, (byte) id, 0, 4, 'A', '0'}))
                    .flush();

            awaitStatus("/outages/0/awaited", "schema registry");
            staysLive();
            awaitStatus("/state", "outage");
            assertThat(Http.get(port, "/metrics").body()).containsPattern("weft_outage_seconds\\{.*} [1-9]");
            registry.failNext(0, 503);
            assertThat(sortedOutput(1)).isEqualTo(enriched(0, 1, 1));
            awaitStatus("/state", "running");
        }
    }

    @Test
    void aWaitForAnOutputsDatabaseIsNamedUntilItIsOver() throws Exception {
        String url = "jdbc:sqlite:" + job.path("out.db");
        job.topology(ENRICH.replace("topic: ${K}-out", "jdbc: {url: '" + url + "', table: out}"));
        port = job.start().awaitReady().port();
        try (var other = DriverManager.getConnection(url + "?busy_timeout=10000");
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN EXCLUSIVE");
            payments(0, 1, 1);
            awaitStatus("/outages/0/awaited", "out.db");
            statement.execute("ROLLBACK");
        }
        awaitStatus("/state", "running");
    }

    private void staysLive() {
        await().during(PAST_THE_LIMIT)
                .atMost(PAST_THE_LIMIT.plusSeconds(2))
                .until(() -> Http.status(port, "/health/live") == 200);
    }

    private void awaitStatus(String field, String expected) {
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(new ObjectMapper()
                                .readTree(Http.get(port, "/status").body())
                                .at(field)
                                .asText())
                        .contains(expected));
    }
}
