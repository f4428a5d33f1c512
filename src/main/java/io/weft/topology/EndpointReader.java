package io.weft.topology;

import io.weft.format.Declaration;
import io.weft.support.Position;
import io.weft.support.Problems;
import io.weft.support.Suggestions;
import io.weft.topology.yaml.Node;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads where a pipe or an output is, and in which format, and puts the files of {@code --file} in their places. */
final class EndpointReader {
    private static final List<String> PLACES = List.of("topic", "file", "jdbc", "xref", "sequence");
    private static final List<String> TOPIC_ONLY =
            List.of("framing", "envelope", "keyFormat", "keySchema", "recordName");

    private final Path topologyFile;
    private final Map<String, Path> replacements;
    private final Set<String> names = new LinkedHashSet<>();

    EndpointReader(Path topologyFile, Map<String, Path> replacements) {
        this.topologyFile = topologyFile;
        this.replacements = replacements;
    }

    Optional<Endpoint> source(String name, Section section) {
        return read(
                name, section, section.section("types").map(FormatReader::types).orElse(List.of()), false);
    }

    Optional<Endpoint> target(Section section) {
        Optional<Endpoint> target = read(section.title(), section, List.of(), true);
        section.refuse("recordName", "picks what to read. An output's record has the name in its 'schema'.");
        section.refuse("sequence", "is for references, which assign its numbers as they match. Move it there.");
        return target;
    }

    /** A path, taken from the topology's folder. */
    Optional<Path> path(Section section, String key) {
        return section.value(key, path());
    }

    /** One path or a list of them. One that is wrong is reported and left out. */
    private List<Path> paths(Section section, String key) {
        if (!(section.entry(key).orElseThrow().value() instanceof Node.Sequence list)) {
            return path(section, key).stream().toList();
        } else if (list.items().isEmpty()) {
            section.problems().add(list.position(), "'" + key + "' is an empty list. Name at least one file.");
        }
        return section.values(key, path());
    }

    private Setting<Path> path() {
        return Setting.parsedBy(text -> topologyFile.resolveSibling(text).normalize(), "a path");
    }

    void reportUnusedFiles(Problems problems) {
        replacements.keySet().stream()
                .filter(name -> !names.contains(name))
                .forEach(name -> problems.add(
                        Position.of("--file " + name),
                        "There is no pipe or output '" + name + "'. " + Suggestions.hint(name, names)));
    }

    private Optional<Endpoint> read(String name, Section section, List<Declaration.Typed> types, boolean written) {
        if (!names.add(name) && replacements.containsKey(name)) {
            section.problems()
                    .add(
                            section.position(),
                            "--file " + name + " could mean a pipe or this output. Rename one of them.");
        }
        List<Node.Entry> places =
                PLACES.stream().flatMap(key -> section.entry(key).stream()).toList();
        Position position =
                places.isEmpty() ? section.position() : places.get(0).value().position();
        Declaration declaration = new Declaration(
                position,
                path(section, "schema").orElse(null),
                section.has("sequence") ? SharedReader.withNumber(types, position) : types);
        FormatReader format = new FormatReader(
                section, declaration, path(section, "keySchema").orElse(null));
        if (places.size() != 1) {
            section.problems()
                    .add(
                            section.position(),
                            "'" + section.title() + "' needs exactly one of " + String.join(", ", PLACES) + ".");
            return Optional.empty();
        }
        if (!section.has("topic")) {
            TOPIC_ONLY.forEach(key -> section.refuse(key, "is for topics. Remove it."));
        }
        Optional<Endpoint> shared =
                SharedReader.isShared(section) ? SharedReader.read(section, declaration, written) : Optional.empty();
        Optional<Endpoint> database = section.has("jdbc")
                ? new JdbcReader(section, declaration, topologyFile).read(written)
                : Optional.empty();
        Path replacement = replacements.get(name);
        if (replacement != null && !written) {
            boolean hasFormat = section.has("file") && section.has("format");
            return new FileEndpoints(format::replacement, hasFormat, position, section.problems())
                    .read(List.of(replacement))
                    .map(Endpoint.class::cast);
        } else if (replacement != null) {
            return format.replacement(replacement).map(settings -> new Endpoint.File(settings, position));
        } else if (SharedReader.isShared(section)) {
            return shared;
        } else if (section.has("jdbc")) {
            return database;
        } else if (section.has("file") && !written) {
            return new FileEndpoints(format::file, section.has("format"), position, section.problems())
                    .read(paths(section, "file"))
                    .map(Endpoint.class::cast);
        } else if (section.has("file")) {
            return path(section, "file").flatMap(format::file).map(settings -> new Endpoint.File(settings, position));
        }
        return section.value("topic", TopologyReader.KAFKA_NAME)
                .map(topic -> new Endpoint.Topic(format.topic(topic), position));
    }
}
