package io.weft;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.runtime.Connectors;
import io.weft.support.Problems;
import io.weft.testing.Job;
import io.weft.testing.Manual;
import io.weft.topology.Overrides;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
    static List<Arguments> examples() throws IOException {
        List<Arguments> examples = new ArrayList<>();
        for (Path page : Manual.pages()) {
            Manual.blocks(page, "yaml").forEach(block -> examples.add(Arguments.of(page, block)));
        }
        return examples;
    }

    /** A whole topology is planned and a test is run, beside the examples. A part is read with the least around it. */
    @ParameterizedTest(name = "{0} [{index}]")
    @MethodSource("examples")
    void everyTopologyIsRight(Path page, String yaml, @TempDir Path folder) throws IOException {
        FileUtils.copyDirectory(new File("topologies"), folder.toFile());
        Job job = new Job(folder);
        if (yaml.startsWith("name:")) {
            job.topology(yaml).command("check").expect(0);
        } else if (yaml.startsWith("topology:")) {
            job.topology(yaml).command("test").expect(0);
        } else {
            Problems problems = new Problems();
            Connectors.readTopology(
                    job.topology(completed(yaml)).path("job.yaml"),
                    new Overrides(List.of(), Map.of(), name -> "value"),
                    problems);
            problems.throwIfAny();
        }
    }

    private static String completed(String part) {
        String yaml = part.startsWith("query:")
                ? "references:\n  branch:\n    match: {country: a, code: b}\n    jdbc:\n      url: jdbc:sqlite:a.db\n      "
                        + part
                : part;
        return "name: part\n" + yaml
                + (yaml.lines().anyMatch("input:"::equals) ? "" : "input: {file: in.csv}\n")
                + (yaml.lines().anyMatch("outputs:"::equals) ? "" : "outputs: {out: {file: out.csv, copy: [input]}}\n");
    }

    @ParameterizedTest
    @MethodSource("io.weft.testing.Manual#pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        for (MatchResult link : Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)")
                .matcher(Files.readString(page))
                .results()
                .toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(heading -> heading.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')))
                        .contains(link.group(2));
            }
        }
    }
}
