package io.weft.topology;

import com.google.common.collect.Maps;
import io.weft.topology.yaml.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How the places that a run reads and writes differ from those in the topology's file.
 *
 * @param files the pipes and outputs that {@code --file} has replaced
 * @param movedOutputs the outputs that {@code --set} has pointed at another place
 * @param topicInput whether the input is a topic, leaving {@code --file} aside
 * @param fileOutputs the outputs that are files, leaving {@code --file} aside
 * @param renamed whether {@code --set} has given the topology another name, and with it other offsets
 * @param movedRejectsFile whether {@code --set} has named the rejects file
 */
public record Substitutions(
        Set<String> files,
        Set<String> movedOutputs,
        boolean topicInput,
        Set<String> fileOutputs,
        boolean renamed,
        boolean movedRejectsFile) {
    private static final List<List<String>> PLACE_KEYS = List.of(
            List.of("topic"), List.of("file"), List.of("xref"), List.of("jdbc", "url"), List.of("jdbc", "table"));

    /**
     * @param written the document as it is in the file
     * @param changed the same after every {@code --set}
     */
    static Substitutions between(Node written, Node changed, Set<String> files) {
        Map<String, Map<List<String>, String>> before = outputPlaces(written);
        Map<String, Map<List<String>, String>> after = outputPlaces(changed);
        // Adding an output, or filling in a place that the file leaves open, takes nothing from the real outputs.
        boolean allKept = before.entrySet().stream()
                .allMatch(output -> after.getOrDefault(output.getKey(), Map.of())
                        .entrySet()
                        .containsAll(output.getValue().entrySet()));
        return new Substitutions(
                Set.copyOf(files),
                allKept
                        ? Set.of()
                        : Set.copyOf(Maps.filterEntries(
                                        after, output -> !output.getValue().equals(before.get(output.getKey())))
                                .keySet()),
                text(changed, List.of("input", "topic")).isPresent(),
                Set.copyOf(Maps.filterValues(after, place -> place.containsKey(List.of("file")))
                        .keySet()),
                !text(written, List.of("name")).equals(text(changed, List.of("name"))),
                !text(written, List.of("rejects", "file")).equals(text(changed, List.of("rejects", "file"))));
    }

    private static Map<String, Map<List<String>, String>> outputPlaces(Node document) {
        Map<String, Map<List<String>, String>> places = new HashMap<>();
        if (find(document, List.of("outputs")).orElse(null) instanceof Node.Mapping outputs) {
            for (Node.Entry output : outputs.entries()) {
                Map<List<String>, String> place = new HashMap<>();
                PLACE_KEYS.forEach(key -> text(output.value(), key).ifPresent(value -> place.put(key, value)));
                places.put(output.name(), place);
            }
        }
        return places;
    }

    private static Optional<String> text(Node node, List<String> path) {
        return find(node, path).map(found -> found instanceof Node.Scalar scalar ? scalar.text() : null);
    }

    private static Optional<Node> find(Node node, List<String> path) {
        if (path.isEmpty()) {
            return Optional.of(node);
        }
        return node instanceof Node.Mapping mapping
                ? mapping.entry(path.get(0)).flatMap(entry -> find(entry.value(), path.subList(1, path.size())))
                : Optional.empty();
    }

    /** Whether the output writes to another place than the topology's file says. */
    public boolean redirects(OutputSpec output) {
        return Stream.of(files, movedOutputs).anyMatch(names -> names.contains(output.name()));
    }
}
