package io.weft.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.runtime.Connectors;
import io.weft.support.ConfigException;
import io.weft.support.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialsTest {
    /** An override with an equals sign is for {@code --set}, and any other names a pipe or an output for {@code --file}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topic: in    | topic: x    | topic: y    | threads=1                              | real
            topic: in    | topic: x    | topic: y    | x                                      | writes x
            topic: in    | file: x.csv | file: y.csv | x                                      | writes x
            topic: in    | topic: x    | topic: y    | a                                      | refused
            topic: in    | topic: x    | topic: y    | t                                      | refused
            topic: in    | topic: x    | file: y.csv | t                                      | writes y
            topic: in    | topic: x    | topic: y    | outputs.x.topic=z                      | refused
            topic: in    | topic: x    | topic: y    | outputs.x.topic=x                      | real
            topic: in    | topic: x    | topic: y    | outputs.x.where=true                   | real
            topic: in    | file: x.csv | topic: y    | outputs.x.file=z.csv                   | writes x
            topic: in    | topic: x    | file: y.csv | outputs.x.topic=z name=other           | real
            file: in.csv | file: x.csv | file: y.csv | t a x                                  | real
            file: in.csv | topic: x    | topic: y    | t a                                    | real
            file: in.csv | topic: x    | file: y.csv | x                                      | writes x y
            file: in.csv | file: x.csv | topic: y    | x                                      | writes x
            file: in.csv | topic: x    | topic: y    | outputs.x.topic=z                      | refused
            file: in.csv | topic: x    | topic: y    | outputs.x.topic=z outputs.y.topic=w    | real
            """)
    void whatTheCommandLineReplacesDecidesWhatARunWrites(
            String input, String first, String second, String overrides, String expected, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(folder.resolve("job.yaml"), """
                name: job
                input: {name: t, %s}
                references:
                  a: {topic: ref, match: {id: t.id}}
                outputs:
                  x: {%s, copy: [t]}
                  y: {%s, copy: [t]}
                """.formatted(input, first, second));
        List<String> assignments = new ArrayList<>();
        Map<String, Path> files = new HashMap<>();
        for (String override : overrides.split(" ")) {
            if (override.contains("=")) {
                assignments.add(override);
            } else {
                files.put(override, folder.resolve("trial-" + override + ".csv"));
            }
        }
        Problems problems = new Problems();
        Topology topology = Connectors.readTopology(file, new Overrides(assignments, files, name -> null), problems);
        problems.throwIfAny();

        assertThat(outcome(topology)).isEqualTo(expected);
    }

    private static String outcome(Topology topology) {
        if (!Trials.isTrial(topology)) {
            return "real";
        }
        try {
            return Trials.confine(topology).outputs().stream()
                    .map(OutputSpec::name)
                    .collect(Collectors.joining(" ", "writes ", ""));
        } catch (ConfigException refusal) {
            assertThat(refusal.problems().get(0).message()).contains("--file", "--no-trial");
            return "refused";
        }
    }
}
