package io.weft.topology;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.weft.runtime.Connectors;
import io.weft.support.Problem;
import io.weft.support.Problems;
import io.weft.testing.Examples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the JSON Schema for editors to what the reader takes, by asking the reader. */
class JsonSchemaTest {
    private static final Path FILE = Path.of("schemas/topology.schema.json");
    private static final String UNKNOWN = "zzzzzzzzzzzzzzzzzzzz";

    /** Which settings a pipe or output takes depends on its kind of place, so each kind is tried. */
    private static final List<String> PLACES =
            List.of("topic: t", "jdbc: {url: \"jdbc:sqlite:s.db\", table: t}", "xref: x", "sequence: s", "file: f.csv");

    private static final Map<String, String> SECTIONS = Map.of(
            "registry",
            "registry",
            "rejects",
            "rejects",
            "input",
            "input",
            "reference",
            "references.r",
            "output",
            "outputs.o");

    @TempDir
    private Path folder;

    @Test
    void everySectionHasExactlyTheKeysThatTheReaderKnows() throws IOException {
        JsonNode schema = new ObjectMapper().readTree(FILE.toFile());
        assertThat(properties(schema, schema).keySet()).isEqualTo(offered(UNKNOWN, "Choose from: (.*)\\."));
        for (Map.Entry<String, String> section : SECTIONS.entrySet()) {
            assertThat(properties(schema, schema.path("$defs").path(section.getKey()))
                            .keySet())
                    .as(section.getKey())
                    .isEqualTo(offered(section.getValue() + "." + UNKNOWN, "Choose from: (.*)\\."));
        }
    }

    @Test
    void choicesAndRangesAreTheReadersOwn() throws IOException {
        JsonNode schema = new ObjectMapper().readTree(FILE.toFile());
        int checked = 0;
        for (Map.Entry<String, String> section : SECTIONS.entrySet()) {
            for (Map.Entry<String, JsonNode> property : properties(
                            schema, schema.path("$defs").path(section.getKey()))
                    .entrySet()) {
                JsonNode rule = property.getValue().path("anyOf").path(0);
                String path = section.getValue() + "." + property.getKey();
                if (rule.has("enum")) {
                    assertThat(offered(path, "must be one of (.*)\\."))
                            .as(path)
                            .containsExactlyInAnyOrderElementsOf(rule.path("enum")
                                    .valueStream()
                                    .map(JsonNode::asText)
                                    .toList());
                    checked++;
                } else if (rule.has("minimum")) {
                    assertThat(offered(path, "must be a whole number from (.*)\\."))
                            .as(path)
                            .containsExactly(rule.path("minimum") + " to " + rule.path("maximum"));
                    checked++;
                }
            }
        }
        assertThat(checked).isGreaterThan(15);
    }

    @Test
    void theExamplesPassAndAMisspellingDoesNot() throws IOException {
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(FILE));
        for (Path example : Examples.topologies()) {
            assertThat(schema.validate(Files.readString(example), InputFormat.YAML))
                    .as(example.toString())
                    .isEmpty();
        }
        String quickStart = Files.readString(Path.of("topologies/quickstart.yaml"));
        assertThat(schema.validate(quickStart.replace("where:", "wehre:"), InputFormat.YAML))
                .isNotEmpty();
    }

    private static Map<String, JsonNode> properties(JsonNode schema, JsonNode section) {
        Map<String, JsonNode> properties = new TreeMap<>();
        section.path("properties").forEachEntry(properties::put);
        section.path("allOf")
                .forEach(base -> properties.putAll(
                        properties(schema, schema.at(base.path("$ref").asText().substring(1)))));
        return properties;
    }

    /** A file stands in for the kinds of place that a section cannot have. */
    private static String unless(String place, String kinds) {
        return place.matches("(" + kinds + "):.*") ? "file: f.csv" : place;
    }

    /** What the reader's message lists when the key at the path is given a nonsense value. */
    private Set<String> offered(String path, String listing) throws IOException {
        Set<String> offered = new TreeSet<>();
        for (String place : PLACES) {
            Path file = Files.writeString(folder.resolve("job.yaml"), """
                    name: job
                    input: {%2$s}
                    references: {r: {%1$s, match: {a: b}}}
                    outputs: {o: {%3$s, copy: [input]}}
                    """.formatted(
                            place, unless(place, "xref|sequence"), unless(place, "sequence")));
            Problems problems = new Problems();
            problems.attempt(() -> Connectors.readTopology(
                    file, new Overrides(List.of(path + "=" + UNKNOWN), Map.of(), name -> null), problems));
            for (Problem problem : problems.toException().problems()) {
                Matcher list = Pattern.compile(UNKNOWN + ".*" + listing).matcher(problem.message());
                if (list.find()) {
                    offered.addAll(Splitter.on(", ").splitToList(list.group(1)));
                }
            }
        }
        return offered;
    }
}
