package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.connector.kafka.Topics;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RejectsIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 2);
        topics.create("ref", 1);
        job.topology(ENRICH.replace("{id: t.acct}", "{id: t.acct}\n    missing: reject"));
    }

    private Job.Result rejects(String command, String... options) {
        return job.weft(ArrayUtils.insert(
                0, options, "rejects", command, job.path("job.yaml").toString()));
    }

    /** The account of each reject that is shown. */
    private List<String> open() {
        return rejects("show")
                .expect(0)
                .out()
                .lines()
                .map(line -> line.replaceAll(".*(A\\d+).*", "$1"))
                .sorted()
                .toList();
    }

    private void recreateInput() {
        new Topics(topics.cluster()).delete(List.of(topics.name("in")));
        topics.create("in", 1);
        topics.reconnect();
    }

    @Test
    void aRecordIsReplayedOnceHoweverOftenItWasRejected() {
        payments(0, 3, 3);
        job.run(ExitCode.REJECTS, "--until-end");
        accounts(0, 1);
        job.run(ExitCode.REJECTS, "--until-end", "--from-beginning");
        assertThat(open()).containsExactly("A1", "A2");
        rejects("replay").expect(ExitCode.REJECTS);
        assertThat(open()).containsExactly("A1", "A2");
        assertThat(rejects("show", "--all").out().lines()).hasSize(7);

        accounts(1, 3);
        rejects("replay").expect(0);
        assertThat(sortedOutput(3)).isEqualTo(enriched(0, 3, 3));
        assertThat(open()).isEmpty();
    }

    @Test
    void afterAResetTheRunSettlesWhatTheInputStillHasAndAReplayTheRest() {
        recreateInput();
        payments(0, 3, 3);
        job.run(ExitCode.REJECTS, "--until-end");
        accounts(0, 3);
        topics.offsets("in").deleteBefore(Map.of(0, 1L));
        job.command("reset", "--yes").expect(0);

        rejects("replay").expect(0);
        assertThat(sortedOutput(1)).isEqualTo(enriched(0, 1, 3));
        assertThat(open()).containsExactly("A1", "A2");

        job.run(0, "--until-end");
        // The rejects stay settled when the group's offsets expire.
        topics.cluster()
                .call(admin ->
                        admin.deleteConsumerGroups(List.of(topics.prefix())).all());
        assertThat(open()).isEmpty();
        rejects("replay").expect(0);
        assertThat(sortedOutput(3)).isEqualTo(enriched(0, 3, 3));
    }

    @Test
    void aRecreatedInputSettlesNoRejectOfTheEarlierTopic() {
        recreateInput();
        payments(0, 2, 4);
        job.run(ExitCode.REJECTS, "--until-end");
        recreateInput();
        accounts(0, 3);
        payments(2, 4, 4);
        job.run(ExitCode.REJECTS, "--until-end");
        assertThat(open()).containsExactly("A0", "A1", "A3");

        accounts(3, 4);
        rejects("replay").expect(0);
        assertThat(sortedOutput(4)).isEqualTo(enriched(0, 4, 4));
    }

    @Test
    void aLaterRunOverTheSameFileSettlesItsRejects() {
        job.topology("""
                name: ${K}
                input: {name: t, file: in.csv, types: {n: INT}}
                outputs:
                  out: {file: out.csv, copy: [t]}
                """);
        job.write("in.csv", "n,m\nA1,x\nA2,x\n").run(ExitCode.REJECTS);
        job.write("other.csv", "n,m\nA3,x\n").run(ExitCode.REJECTS, "--file", "t=" + job.path("other.csv"));
        job.write("in.csv", "n,m\n1,x\nA2,x\n").run(ExitCode.REJECTS);
        assertThat(open()).containsExactly("A2", "A3");
    }

    @Test
    void aTrialOfAReplayLeavesTheRejectsOpen() {
        payments(0, 2, 2);
        job.run(ExitCode.REJECTS, "--until-end");
        accounts(0, 1);
        rejects("replay", "--file", "out=" + job.path("trial.csv")).expect(ExitCode.REJECTS);
        assertThat(job.lines("trial.csv")).containsExactly("n,name", "0,name0");
        assertThat(open()).containsExactly("A0", "A1");
        assertThat(topics.values(".rejects")).hasSize(2);
        assertThat(topics.values("out")).isEmpty();
    }

    @Test
    void aReplaySendsEachRejectThroughOnceAndLeavesTheInputAlone() {
        assertThat(rejects("show").expect(0).out()).isEmpty();
        payments(0, 3, 3);
        job.start().awaitReady();
        topics.awaitValues(".rejects", 3);
        topics.add(".rejects", null, "{'topology':'another','record':'{}'}").flush();
        assertThat(rejects("show").expect(0).out().lines()).hasSize(3).allMatch(line -> line.contains("\"missing\""));

        accounts(0, 2);
        assertThat(rejects("replay").expect(ExitCode.REJECTS).out()).contains("2 emitted", "1 rejected");
        assertThat(rejects("show").expect(0).out().lines())
                .singleElement()
                .asString()
                .contains("A2");
        accounts(2, 3);
        assertThat(rejects("replay").expect(0).out()).contains("1 read = 1 emitted");
        assertThat(rejects("replay").expect(0).out()).contains(": 0 read");

        assertThat(sortedOutput(3)).isEqualTo(enriched(0, 3, 3));
        assertThat(topics.records("out"))
                .extracting(record -> new String(record.key(), UTF_8))
                .containsExactlyInAnyOrder("t0", "t1", "t2");
        assertThat(topics.values("in")).hasSize(3);
    }

    @Test
    void tooManyRejectsStopAContinuousRun() {
        payments(0, 3, 3);
        assertThat(job.start("--set", "rejects.max=2")
                        .end()
                        .expect(ExitCode.FAILED)
                        .err())
                .contains("rejects.max is 2");
    }
}
