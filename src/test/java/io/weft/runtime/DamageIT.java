package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import io.weft.testing.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamageIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 1);
        topics.create("ref", 1);
        accounts(0, 20_000);
    }

    /** A damaged manifest is found when the store is opened, and a damaged base only when a lookup reads it. */
    @ParameterizedTest
    @ValueSource(strings = {"MANIFEST", ".hash"})
    void aCorruptStoreIsBuiltAgain(String kind) throws IOException {
        job.run(0, "--until-end");
        List<File> files = FileUtils.listFiles(job.path("state").toFile(), null, true).stream()
                .filter(file -> file.getName().contains(kind))
                .max(Comparator.comparingLong(File::length))
                .stream()
                .toList();
        try (RandomAccessFile damaged = new RandomAccessFile(files.get(0), "rw")) {
            damaged.seek(damaged.length() / 3);
            damaged.write("damage".getBytes(UTF_8));
        }
        payments(0, 20_000, 20_000);
        assertThat(job.run(0, "--until-end").read()).isEqualTo(20_000);
        assertThat(sortedOutput(20_000)).isEqualTo(enriched(0, 20_000, 20_000));
    }

    @Test
    void aFullDiskStopsTheRunAndItRecovers() throws IOException, InterruptedException {
        Path disk = Files.createDirectory(job.path("state"));
        Prerequisites.require(
                shell("mount -t tmpfs -o size=24m tmpfs \"$0\"", disk), "the right to mount a small disk");
        try {
            Job.Running running = job.start().awaitReady();
            payments(0, 100, 20_000);
            topics.awaitValues("out", 100);
            assertThat(shell("cat /dev/zero > \"$0/filler\"", disk)).isFalse();
            accounts(20_000, 25_000);
            payments(20_000, 25_000, 25_000);
            assertThat(running.end().expect(ExitCode.FAILED).err()).contains("No space left");

            Files.delete(disk.resolve("filler"));
            job.run(0, "--until-end");
            assertThat(sortedOutput(5100))
                    .isEqualTo(
                            Stream.concat(enriched(0, 100, 20_000).stream(), enriched(20_000, 25_000, 25_000).stream())
                                    .sorted()
                                    .toList());
        } finally {
            shell("umount --lazy \"$0\"", disk);
        }
    }

    private static boolean shell(String command, Path argument) throws IOException, InterruptedException {
        return new ProcessBuilder("sh", "-c", command, argument.toString())
                        .start()
                        .waitFor()
                == 0;
    }
}
