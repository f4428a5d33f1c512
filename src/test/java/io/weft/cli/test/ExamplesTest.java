package io.weft.cli.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
    @ParameterizedTest
    @MethodSource("io.weft.testing.Examples#topologies")
    void everyExampleHasTestsThatPass(Path topology, @TempDir Path folder) {
        Job.Result result = new Job(folder)
                .weft("test", topology.toString().replace(".yaml", ".test.yaml"))
                .expect(0);
        assertThat(result.out()).containsPattern("[1-9]\\d* passed, 0 failed");
    }
}
