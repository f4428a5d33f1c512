package io.weft.merge.hold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.ExitCode;
import io.weft.merge.count.Summary;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import io.weft.testing.TestTopics;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WaitIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 1);
        topics.create("ref", 2);
        job.topology(ENRICH.replace("{id: t.acct}", "{id: t.acct}\n    wait: 10m"));
    }

    private void send(String key, int number, String account) {
        topics.add("in", key, "{'n':%d,'acct':%s}".formatted(number, account == null ? "null" : "'" + account + "'"))
                .flush();
    }

    @Test
    void onlyMissesAndTheirKeysWaitAndTheyOutlastALostDiskAndANewMapping() {
        accounts(1, 2);
        Job.Running first = job.start().awaitReady();
        send("k", 1, "A9");
        send("other", 2, "A1");
        send("k", 3, "A1");
        send(null, 4, "A8");
        send(null, 5, null);
        assertThat(topics.awaitValues("out", 2)).containsExactly("{'n':2,'name':'name1'}", "{'n':5,'name':null}");
        assertThat(first.stop().expect(0).out()).contains("5 read = 2 emitted", "3 waiting", "1 matched, 1 missed");

        Job.Running second = job.start(
                        "--state-dir", job.path("empty").toString(), "--set", "outputs.out.fields.name=a.city")
                .awaitReady();
        accounts(9, 10);
        assertThat(topics.awaitValues("out", 4)).endsWith("{'n':1,'name':'city9'}", "{'n':3,'name':'city1'}");
        assertThat(second.stop().expect(0).out()).contains("3 read = 2 emitted", "1 waiting");

        assertThat(job.topology(ENRICH).run(0, "--until-end").emitted())
                .as("without a wait, what is held is let go")
                .isOne();
        assertThat(topics.values("out")).hasSize(5).endsWith("{'n':4,'name':null}");
    }

    @Test
    void aWaitExpiresOnSilentTopicsAndAQueueOfMissesTakesOneWaitInAll() {
        IntStream.range(0, 1000).forEach(n -> topics.add("in", "k", "{'n':%d,'acct':'Z%d'}".formatted(n, n)));
        topics.flush();
        Summary summary = job.run(
                ExitCode.REJECTS,
                "--until-end",
                "--set",
                "references.a.wait=1s",
                "--set",
                "references.a.missing=reject");
        assertThat(List.of(
                        summary.rejected(),
                        summary.waiting(),
                        summary.references().get("a").missed()))
                .containsExactly(1000L, 0L, 1000L);
        assertThat(topics.values(".rejects"))
                .map(reject -> StringUtils.substringBetween(reject, "the key 'Z", "'"))
                .isEqualTo(IntStream.range(0, 1000).mapToObj(String::valueOf).toList());
    }

    @Test
    void aHeldRecordIsAskedForAgainOnlyWhenItsOwnRowArrives() {
        Job.Running running = job.start(
                        "--set",
                        "references.a.workerSize=1",
                        "--summary",
                        job.path("summary.json").toString())
                .awaitReady();
        payments(0, 200, 200);
        await().until(() -> committed() == 200);
        accounts(1000, 2000);
        accounts(7, 8);
        assertThat(topics.awaitValues("out", 1)).containsExactly("{'n':7,'name':'name7'}");
        running.stop();
        assertThat(job.summary().waiting()).isEqualTo(199);
        assertThat(job.summary().references().get("a").queries()).isEqualTo(201);
    }

    @Test
    void atItsLimitTheInputPausesAndNothingIsDropped() throws InterruptedException {
        payments(0, 100_000, 100_000);
        Process weft = job.with("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Dweft.mostWaiting=1000")
                .process("run", "job.yaml", "--http", "127.0.0.1:0");
        await().atMost(Duration.ofMinutes(1)).until(() -> committed() > 0);
        await().during(Duration.ofSeconds(3)).until(() -> committed() < 50_000);
        assertThat(job.lines("weft.log")).anyMatch(line -> line.contains("The input pauses"));
        accounts(0, 100_000);
        assertThat(sortedOutput(100_000)).isEqualTo(enriched(0, 100_000, 100_000));
        weft.destroy();
        assertThat(weft.waitFor()).isZero();
    }

    @Test
    void rowsThatRaceWithTheirRecordsReleaseThemAll() {
        job.start().awaitReady();
        for (int n = 0; n < 3000; n += 20) {
            payments(n, n + 20, 3000);
            accounts(n, n + 20);
        }
        assertThat(sortedOutput(3000)).isEqualTo(enriched(0, 3000, 3000));
    }

    @Test
    void aListAndADatabaseReleaseTheirRecordsToo() throws SQLException {
        job.weft("xref", "create", topics.prefix()).expect(0);
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + job.path("ref.db"));
                Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE account (id TEXT, name TEXT)");
            job.topology("""
                    name: ${K}
                    input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
                    references:
                      moved: {xref: "${K}", match: {old_id: t.acct}, wait: 10m}
                      a: {jdbc: {url: "jdbc:sqlite:ref.db", table: account}, match: {id: moved.new_id}, wait: 10m}
                    outputs:
                      out: {topic: "${K}-out", fields: {n: t.n, name: a.name}}
                    """).start().awaitReady();
            send("k", 1, "old");
            await().until(() -> committed() == 1);
            job.weft("xref", "put", topics.prefix(), "old", "new").expect(0);
            await().during(Duration.ofSeconds(1))
                    .until(() -> topics.values("out").isEmpty());
            statement.execute("INSERT INTO account VALUES ('new', 'Ann')");
            assertThat(topics.awaitValues("out", 1)).containsExactly("{'n':1,'name':'Ann'}");
        }
    }

    @Test
    void newInputPartitionsAreTakenInWhileRecordsAreHeld() {
        job.start().awaitReady();
        payments(0, 1, 10);
        await().until(() -> committed() == 1);
        topics.cluster()
                .call(admin -> admin.createPartitions(Map.of(topics.name("in"), NewPartitions.increaseTo(2)))
                        .all());
        try (TestTopics fresh = new TestTopics()) {
            fresh.add(new ProducerRecord<>(topics.name("in"), 1, null, "{\"n\":1,\"acct\":\"A1\"}".getBytes(UTF_8)))
                    .flush();
        }
        accounts(1, 2);
        topics.awaitValues("out", 1);
        accounts(0, 1);
        assertThat(sortedOutput(2)).isEqualTo(enriched(0, 2, 10));
    }

    @Test
    void aChangeOfDistributionIsRefusedWhileRecordsAreHeldAndStartingOverForgetsThem() {
        Job.Running running = job.start().awaitReady();
        payments(0, 1, 10);
        await().until(() -> committed() == 1);
        running.stop();
        assertThat(job.command("run", "--until-end", "--set", "references.a.distribution=partitioned")
                        .expect(ExitCode.MISTAKE)
                        .err())
                .contains("'distribution'", "--until-end");
        accounts(0, 1);
        job.run(0, "--until-end", "--from-beginning");
        assertThat(topics.values("out")).isEqualTo(enriched(0, 1, 10));
    }
}
