package io.weft.topology;

import io.weft.format.Declaration;
import io.weft.format.FileSettings;
import io.weft.support.Position;
import io.weft.support.Problems;
import io.weft.topology.yaml.Assignment;
import io.weft.topology.yaml.Node;
import io.weft.topology.yaml.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A file that is named on the command line and in no topology. */
public final class LooseFile {
    private LooseFile() {}

    /** @param assignments settings that a pipe would have, each as {@code delimiter=;} */
    public static FileSettings settings(Path file, List<String> assignments) {
        Problems problems = new Problems();
        Position position = Position.of(file.toString());
        Node settings = new Node.Mapping(List.of(), position);
        for (String assignment : assignments) {
            settings = Assignment.apply(settings, assignment, problems);
        }
        Section section = new Section(new Node.Entry("a file", position, settings), problems);
        Declaration declaration = new Declaration(
                position,
                null,
                section.section("types").map(FormatReader::types).orElse(List.of()));
        Optional<FileSettings> read = new FormatReader(section, declaration, null).file(file);
        section.finish();
        problems.throwIfAny();
        return read.orElseThrow();
    }
}
