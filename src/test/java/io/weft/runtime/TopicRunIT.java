package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.connector.kafka.Topics;
import io.weft.merge.count.Summary;
import io.weft.testing.Http;
import io.weft.testing.KafkaTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicRunIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 2, Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1"));
        topics.create("ref", 3);
    }

    @Test
    void aRunResumesUnlessItIsToldToStartOver() {
        accounts(0, 5);
        payments(0, 10, 5);
        assertThat(job.run(0, "--until-end").read()).isEqualTo(10);
        payments(10, 12, 5);
        assertThat(job.run(0, "--until-end").read()).isEqualTo(2);
        assertThat(sortedOutput(12)).isEqualTo(enriched(0, 12, 5));
        assertThat(job.run(0, "--until-end", "--from-beginning").read()).isEqualTo(12);
        job.command("reset", "--yes").expect(0);
        assertThat(job.path("state/topologies/" + topics.prefix() + "/stores")).doesNotExist();
        assertThat(job.run(0, "--until-end").read()).isEqualTo(12);
    }

    @Test
    void aRestartTakesOverTheTransactionsOfTheRunBefore() {
        // Each thread has its own id, and so short a run can end before a second thread has registered one.
        job.topology("threads: 1\n" + ENRICH);
        payments(0, 3, 5);
        job.run(0, "--until-end");
        List<String> before = topics.transactionalIds();
        payments(3, 6, 5);
        job.run(0, "--until-end");
        assertThat(topics.transactionalIds()).hasSize(1).isEqualTo(before);
    }

    @Test
    void aResumedRunDoesNotReplaceAFile() {
        accounts(0, 5);
        payments(0, 3, 5);
        job.topology(ENRICH.replace("topic: ${K}-out", "file: out.csv")).run(0, "--until-end");
        payments(3, 4, 5);
        assertThat(job.command("run", "--until-end").expect(ExitCode.MISTAKE).err())
                .contains("--from-beginning");
        job.run(0, "--until-end", "--from-beginning");
        assertThat(job.lines("out.csv"))
                .containsExactlyInAnyOrder("n,name", "0,name0", "1,name1", "2,name2", "3,name3");
    }

    @Test
    void keyTimeAndHeadersPassThroughAndARejectKeepsItsBytes() {
        byte[] key = {(byte) 0xFF, 0};
        topics.add(new ProducerRecord<>(
                        topics.name("in"),
                        0,
                        1000L,
                        key,
                        "{\"n\":1}".getBytes(UTF_8),
                        List.of(new RecordHeader("trace", new byte[] {7}))))
                .add(new ProducerRecord<>(topics.name("in"), 0, 2000L, null, new byte[] {(byte) 0xC3, '('}))
                .add("in", null, null)
                .flush();
        Summary summary = job.run(ExitCode.REJECTS, "--until-end");
        assertThat(List.of(summary.emitted(), summary.rejected(), summary.filtered()))
                .containsExactly(1L, 1L, 1L);
        ConsumerRecord<byte[], byte[]> written = topics.records("out").get(0);
        assertThat(written.key()).isEqualTo(key);
        assertThat(written.timestamp()).isEqualTo(1000);
        assertThat(written.headers().lastHeader("trace").value()).containsExactly(7);
        assertThat(topics.values(".rejects"))
                .singleElement()
                .asString()
                .contains("'unreadable'", "'partition':0,'offset':1", "'recordBase64':'wyg='");
        for (String topic : List.of("out", ".rejects")) {
            assertThat(new Topics(topics.cluster()).policy(topics.name(topic)).retentionMillis())
                    .isEqualTo(-1);
        }
    }

    @Test
    void whatTheBrokerWouldRefuseIsARejectAndNotACrashLoop() {
        topics.create(
                "out",
                1,
                Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, "compact", TopicConfig.MAX_MESSAGE_BYTES_CONFIG, "2000"));
        topics.add("ref", "big", "{'id':'big','name':'" + "x".repeat(3000) + "'}")
                .add("in", "k", "{'n':1,'acct':'big'}")
                .add("in", null, "{'n':2}");
        accounts(0, 5);
        payments(3, 500, 5);
        assertThat(job.run(ExitCode.REJECTS, "--until-end").emitted()).isEqualTo(497);
        assertThat(sortedOutput(497)).isEqualTo(enriched(3, 500, 5));
        assertThat(topics.values(".rejects"))
                .hasSize(2)
                .anyMatch(reject -> reject.contains("3018 bytes"))
                .anyMatch(reject -> reject.contains("key is null"));
    }

    @Test
    void anInputThatEndsInAbortedRecordsStillEnds() {
        try (var writer = topics.transactionalProducer()) {
            writer.beginTransaction();
            IntStream.range(0, 100).forEach(n -> writer.send(topics.record("in", "t" + n, "{'n':0}")));
            writer.flush();
            writer.abortTransaction();
        }
        assertThat(job.run(0, "--until-end").read()).isZero();
    }

    @Test
    void lostOffsetsStopTheRunWithTheChoices() {
        payments(0, 10, 5);
        job.run(0, "--until-end");
        payments(10, 20, 5);
        topics.offsets("in").deleteAll();
        assertThat(job.command("run", "--until-end").expect(ExitCode.FAILED).err())
                .contains("retention has overtaken", "--from-beginning");
        topics.cluster()
                .call(admin ->
                        admin.deleteConsumerGroups(List.of(topics.prefix())).all());
        assertThat(job.command("run", "--until-end").expect(ExitCode.FAILED).err())
                .contains("have expired", "--from-beginning");
        payments(20, 21, 5);
        assertThat(job.run(0, "--until-end", "--from-beginning").read()).isOne();
    }

    @Test
    void aMissingTopicOrBrokerIsOneClearLine() {
        assertThat(job.command("run", "--set", "references.a.topic=" + topics.name("reff"))
                        .expect(ExitCode.FAILED)
                        .err()
                        .lines())
                .singleElement()
                .asString()
                .contains("does not exist", "Did you mean '" + topics.name("ref") + "'");
        String nowhere = "127.0.0.1:" + Http.freePort();
        assertThat(job.command(
                                "run",
                                "--until-end",
                                "--bootstrap-server",
                                nowhere,
                                "--set",
                                "kafka.default.api.timeout.ms=300",
                                "--set",
                                "kafka.request.timeout.ms=300")
                        .expect(ExitCode.FAILED)
                        .err()
                        .lines())
                .singleElement()
                .asString()
                .contains("Cannot reach Kafka at " + nowhere);
    }

    @Test
    void loadPublishesAFileKeyedByItsIdOrNothingAtAll() {
        job.topology(ENRICH.replace("{id: t.acct}", "{id: t.acct}\n    id: [id]"))
                .write("accounts.csv", "ID,name,other\n007,Ann,x\n")
                .write("payments.csv", "n,acct\n1,007\ntwo,007\n");
        job.command(
                        "load",
                        "a",
                        job.path("accounts.csv").toString(),
                        "--set",
                        "references.a.types={id: VARCHAR, name: VARCHAR}")
                .expect(0);
        assertThat(topics.records("ref").get(0).key()).asString(UTF_8).isEqualTo("007");
        assertThat(topics.values("ref")).containsExactly("{'id':'007','name':'Ann'}");
        assertThat(job.command("load", "t", job.path("payments.csv").toString())
                        .expect(ExitCode.FAILED)
                        .err())
                .contains("payments.csv:3");
        assertThat(topics.values("in")).isEmpty();
        assertThat(job.weft("infer", "--topic", topics.name("ref")).expect(0).out())
                .contains("\"id\"", "\"string\"")
                .doesNotContain("\"int\"", "\"long\"");
    }

    @Test
    void aChangeEventTellsItsOperationAndItsEarlierRow() {
        topics.create("events", 1);
        topics.add("events", "1", "{'op':'u','before':{'n':1},'after':{'n':2}}").flush();
        job.topology("""
                name: ${K}
                input: {name: t, topic: "${K}-events", envelope: debezium, types: {n: INT}}
                outputs:
                  out: {topic: "${K}-out", fields: {op: _record.op, was: _record.before.n, now: t.n}}
                """).run(0, "--until-end");
        assertThat(topics.values("out")).containsExactly("{'op':'u','was':1,'now':2}");
    }
}
