package io.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked somewhere else, with nothing but a JDK. */
class DistributionIT {
    @Test
    void runsTheQuickStartAndASimpleTopologyNeverLoadsCalcite(@TempDir Path temporary)
            throws IOException, InterruptedException {
        Path folder = Files.createDirectory(temporary.resolve("with a space"));
        Path archive;
        try (Stream<Path> built = Files.list(Path.of("target").toAbsolutePath())) {
            archive = built.filter(file -> file.getFileName().toString().matches("weft-.*\\.tar\\.gz"))
                    .findFirst()
                    .orElseThrow();
        }
        shell(folder, "tar xzf '" + archive + "'");
        assertThat(folder.toFile().list())
                .containsExactly(archive.getFileName().toString().replace(".tar.gz", ""));
        Path home = folder.resolve(folder.toFile().list()[0]);

        assertThat(shell(home, "JAVA_OPTS=-Xlog:class+load:classes.log bin/weft run topologies/quickstart.yaml"))
                .contains("8 read = 7 emitted + 1 filtered");
        assertThat(Files.readAllLines(home.resolve("classes.log")))
                .anyMatch(line -> line.contains("io.weft.runtime.Run "))
                .noneMatch(line -> line.contains("org.eclipse.jetty") || line.contains("io.micrometer"));
        assertThat(Files.readAllLines(home.resolve("topologies/out/enriched.csv")))
                .hasSize(8)
                .contains("1003,A-300,14.99,GBP,2026-03-02T10:02:11Z,Café Zürich,west");
        assertThat(shell(home, "JAVA_OPTS=-verbose:class bin/weft explain topologies/payments.yaml"))
                .contains("io.weft.plan.Planner", "simple")
                .doesNotContain("org.apache.calcite");
    }

    private static String shell(Path folder, String command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", command)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("WEFT_"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
