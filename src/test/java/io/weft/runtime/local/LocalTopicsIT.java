package io.weft.runtime.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.connector.kafka.Topics;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A file input with topics among its references and outputs. */
class LocalTopicsIT extends KafkaTest {
    private static final int ROWS = 150_000;

    @BeforeEach
    void readAFile() {
        topics.create("ref", 2);
        accounts(0, 10);
        job.topology(ENRICH.replace("topic: \"${K}-in\"", "file: in.csv"));
    }

    private static String payments(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> n + ",A" + n % 10 + "\n")
                .collect(Collectors.joining("", "n,acct\n", ""));
    }

    @Test
    void aTopicGetsEveryRowOnceInOrderAndTheRunLeavesNoTopicOfItsOwn() {
        topics.create("out", 1);
        job.write("in.csv", payments(ROWS)).run(0);

        assertThat(topics.values("out"))
                .isEqualTo(IntStream.range(0, ROWS)
                        .mapToObj(n -> "{'n':%d,'name':'name%d'}".formatted(n, n % 10))
                        .toList());
        assertThat(new Topics(topics.cluster()).names())
                .filteredOn(name -> name.startsWith(topics.prefix()))
                .containsExactlyInAnyOrder(topics.name("ref"), topics.name("out"));
    }

    @Test
    void aFileThatBreaksOffSendsNoRowAndNoReject() throws IOException {
        job.writeCutShort("in.csv.gz", payments(ROWS).replace("\n7,", "\nseven,"))
                .command("run", "--set", "input.file=in.csv.gz")
                .expect(ExitCode.FAILED);

        assertThat(topics.values("out")).isEmpty();
        assertThat(topics.values(".rejects")).isEmpty();
    }

    @Test
    void aStoreThatTurnsOutDamagedIsBuiltAgainAndNoRowIsLostOrRepeated() throws IOException {
        int accounts = 20_000;
        topics.create("out", 1);
        accounts(10, accounts);
        job.write("in.csv", "n,acct\n").run(0);
        File base = Collections.max(
                FileUtils.listFiles(job.path("state").toFile(), new String[] {"hash"}, true),
                Comparator.comparingLong(File::length));
        byte[] damage = "damage".getBytes(UTF_8);
        try (RandomAccessFile file = new RandomAccessFile(base, "rw")) {
            file.seek(file.length() / 3);
            file.write(damage);
        }
        // The first batches ask for one account only, so some are written before a lookup meets the damage.
        IntUnaryOperator account = n -> n < 2 * accounts ? 0 : n % accounts;
        job.write(
                "in.csv",
                IntStream.range(0, 3 * accounts)
                        .mapToObj(n -> n + ",A" + account.applyAsInt(n) + "\n")
                        .collect(Collectors.joining("", "n,acct\n", "")));

        assertThat(job.run(0).read()).isEqualTo(3 * accounts);

        assertThat(topics.values("out"))
                .isEqualTo(IntStream.range(0, 3 * accounts)
                        .mapToObj(n -> "{'n':%d,'name':'name%d'}".formatted(n, account.applyAsInt(n)))
                        .toList());
    }

    @Test
    void aRejectIsCutToFitItsTopic() {
        topics.create(".rejects", 1, Map.of("max.message.bytes", "20000"));
        job.write("in.csv", "n,acct\nx," + "A".repeat(50_000) + "\n").run(ExitCode.REJECTS);

        assertThat(topics.values(".rejects"))
                .singleElement()
                .asString()
                .contains("'truncated':true", "'recordBytes':50002", "'line':2");
    }

    @Test
    void aHeldRowIsReleasedByItsReferenceRowAndOthersFlowPast() {
        Job.Running running = job.write("in.csv", "n,acct\n1,A77\n2,A2\n")
                .start("--set", "references.a.wait=5m")
                .awaitReady();
        assertThat(topics.awaitValues("out", 1)).containsExactly("{'n':2,'name':'name2'}");

        accounts(77, 78);

        running.end().expect(0);
        assertThat(topics.values("out")).containsExactlyInAnyOrder("{'n':2,'name':'name2'}", "{'n':1,'name':'name77'}");
    }

    @Test
    void aTransactionThatTheBrokerAbortsIsSentAgain() {
        Job.Running running = job.write("in.csv", "n,acct\n1,A77\n2,A2\n")
                .start("--set", "references.a.wait=5m")
                .awaitReady();
        topics.awaitValues("out", 1);

        topics.fenceProducers();
        accounts(77, 78);

        running.end().expect(0);
        assertThat(topics.values("out")).containsExactlyInAnyOrder("{'n':2,'name':'name2'}", "{'n':1,'name':'name77'}");
    }
}
