package io.weft.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Http;
import io.weft.testing.Manual;
import io.weft.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tutorial's commands in one shell, on free ports. */
class TutorialIT {
    private static final Path PAGE = Path.of("docs/tutorial.md");

    @TempDir
    private Path folder;

    @Test
    void itsCommandsPrintWhatItShows() throws Exception {
        Programs.find("curl");
        try (Programs programs = new Programs(folder)) {
            assertThat(run(programs, Manual.blocks(PAGE, "sh").stream().filter(block -> !block.startsWith("helm"))))
                    .containsSubsequence(
                            String.join("", Manual.blocks(PAGE, "text")).lines().toList());
        }
    }

    @Test
    void itsChartIsInstalled() throws Exception {
        try (Programs programs = new Programs(folder)) {
            ApiServer.start(programs, folder);
            Stream<String> blocks = Manual.blocks(PAGE, "sh").stream()
                    .filter(block -> Stream.of("export", "cat > live", "helm").anyMatch(block::startsWith))
                    .map(block -> block.replaceAll("(?m)^weft .*$", ""));
            assertThat(run(programs, blocks)).containsPattern("orders-weft +0/2");
        }
    }

    private String run(Programs programs, Stream<String> blocks) throws IOException, InterruptedException {
        Path script = Files.writeString(
                folder.resolve("tutorial.sh"),
                blocks.collect(Collectors.joining())
                        .replace("9092", String.valueOf(Http.freePort()))
                        .replace("8080", String.valueOf(Http.freePort())));
        Process shell = programs.with("TMPDIR", folder.toString())
                .with("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
                .start("bash -e", script.toString());
        assertThat(shell.waitFor(3, TimeUnit.MINUTES) && shell.exitValue() == 0)
                .as(programs.log("bash"))
                .isTrue();
        return programs.log("bash");
    }
}
