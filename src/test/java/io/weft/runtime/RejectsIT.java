package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RejectsIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 2);
        topics.create("ref", 1);
        job.topology(ENRICH.replace("{id: t.acct}", "{id: t.acct}\n    missing: reject"));
    }

    private Job.Result rejects(String command) {
        return job.weft("rejects", command, job.path("job.yaml").toString());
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
