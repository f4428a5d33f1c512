package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Topics;
import io.weft.testing.Http;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupedTopicIT extends KafkaTest {
    private static final String TOTALS = """
            name: ${K}
            input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
            outputs:
              out:
                topic: ${K}-out
                groupBy: [t.acct]
                fields: {n: COUNT(*), kinds: "COUNT(DISTINCT MOD(t.n, 1000))", total: SUM(t.n)}
            """;

    @BeforeEach
    void createInput() {
        topics.create("in", 2);
        job.topology(TOTALS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "    stage: {directory: staged}"})
    void aResumedRunWritesChangedGroupsWithAllTheirRecordsAndAFileGetsEveryGroup(String stage) throws IOException {
        job.topology(TOTALS + stage
                + "\n  all:\n    file: all.csv\n    groupBy: [t.acct]\n    fields: {a: t.acct, n: COUNT(*)}\n    orderBy: [a]\n"
                + stage);
        payments(0, 6, 3);
        assertThat(job.run(0, "--until-end").outputs().get("out").written()).isEqualTo(3);
        payments(6, 7, 3);
        Files.delete(job.path("all.csv"));
        assertThat(job.run(0, "--until-end").outputs().get("out").written()).isEqualTo(1);
        assertThat(job.lines("all.csv")).containsExactly("a,n", "A0,3", "A1,2", "A2,2");
        assertThat(topics.values("out")).hasSize(4);
        assertThat(latest()).isEqualTo(expected(7, 3));

        job.run(0, "--until-end", "--from-beginning");
        assertThat(topics.values("out")).hasSize(7);
        assertThat(latest()).isEqualTo(expected(7, 3));
    }

    @Test
    void aChangeThatTotalsCannotSurviveIsRefusedAndResetForgetsThem() {
        payments(0, 6, 3);
        job.run(0, "--until-end");
        Topics all = new Topics(topics.cluster());
        Offsets parts =
                new Offsets(topics.cluster(), all.require(own(".weft.group-out").get(0), "the test"));
        assertThat(parts.starts())
                .allSatisfy((partition, start) -> assertThat(start).isPositive());

        assertThat(job.topology(TOTALS.replace("SUM", "MAX"))
                        .command("run", "--until-end")
                        .expect(2)
                        .err())
                .contains("job.yaml:6:", "cannot be carried over", "--from-beginning");
        payments(6, 7, 3);
        job.topology(TOTALS.replace("SUM(t.n)", "SUM(t.n) * 100")).run(0, "--until-end");
        assertThat(latest().get("A0")).isEqualTo("{'n':3,'kinds':3,'total':900}");

        job.topology(TOTALS.replace("  out:", "  renamed:")).run(0, "--until-end");
        assertThat(job.topology(TOTALS).command("run", "--until-end").expect(2).err())
                .contains("totals lack them");

        assertThat(own(".weft.groups-totals")).isNotEmpty();
        job.command("reset", "--yes").expect(0);
        assertThat(own(".weft.")).isEmpty();
    }

    @Test
    void updatesAreExactThroughAnAbortedTransactionAndAKill() throws InterruptedException {
        payments(0, 100_000, 10);
        Process killed = job.process("run", "job.yaml", "--http", "127.0.0.1:" + Http.freePort());
        topics.awaitValues("out", 1);
        killed.destroyForcibly().waitFor();

        Job.Running running = job.start().awaitReady();
        running.awaitThat(() -> latest().equals(expected(100_000, 10)));
        payments(100_000, 150_000, 10);
        topics.fenceProducers();
        running.awaitThat(() -> latest().equals(expected(150_000, 10)));
        running.stop().expect(0);
        assertThat(topics.values("out")).doesNotHaveDuplicates().hasSizeLessThan(15_000);
    }

    @Test
    void aStageNeedsARunThatEnds() {
        assertThat(job.topology(TOTALS + "    stage: {directory: staged}")
                        .command("run")
                        .expect(2)
                        .err())
                .contains("--until-end");
    }

    private List<String> own(String start) {
        return new Topics(topics.cluster())
                .names().stream()
                        .filter(name -> name.startsWith(topics.prefix() + start))
                        .toList();
    }

    private Map<String, String> latest() {
        Map<String, String> latest = new HashMap<>();
        topics.records("out")
                .forEach(record -> latest.put(
                        new String(record.key(), UTF_8), new String(record.value(), UTF_8).replace('"', '\'')));
        return latest;
    }

    private static Map<String, String> expected(int payments, int accounts) {
        Map<String, String> rows = new HashMap<>();
        IntStream.range(0, payments)
                .boxed()
                .collect(Collectors.groupingBy(n -> "A" + n % accounts))
                .forEach((account, numbers) -> rows.put(
                        account,
                        "{'n':%d,'kinds':%d,'total':%d}"
                                .formatted(
                                        numbers.size(),
                                        numbers.stream()
                                                .map(n -> n % 1000)
                                                .distinct()
                                                .count(),
                                        numbers.stream().mapToLong(n -> n).sum())));
        return rows;
    }
}
