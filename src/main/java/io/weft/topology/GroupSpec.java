package io.weft.topology;

import io.weft.support.Position;
import io.weft.topology.yaml.Node;
import io.weft.topology.yaml.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An output's {@code groupBy} and {@code stage}. */
public record GroupSpec(Position position, List<Node.Scalar> keys, Stage stage) {
    /** Where the grouping is done. {@code toString} describes that for {@code weft explain}. */
    public sealed interface Stage {}

    public record InStreams() implements Stage {
        @Override
        public String toString() {
            return "by Kafka Streams, in a RocksDB store with a changelog";
        }
    }

    public record InDirectory(Path path) implements Stage {
        @Override
        public String toString() {
            return "by sorting in the directory " + path;
        }
    }

    public record InTable(String name) implements Stage {
        @Override
        public String toString() {
            return "by the database, in the staging table " + name;
        }
    }

    /** Whether the groups are computed after the input has ended, rather than as records arrive. */
    public boolean isStaged() {
        return !(stage instanceof InStreams);
    }

    /** @param target the output's target, after any replacement by {@code --file} */
    static @Nullable GroupSpec read(Section output, Optional<Endpoint> target, EndpointReader endpoints) {
        Node.Entry groupBy = output.entry("groupBy").orElse(null);
        if (groupBy == null) {
            if (output.has("stage")) {
                output.refuse("stage", "says where 'groupBy' is done. Add 'groupBy', or remove it.");
            }
            return null;
        }
        if (target.flatMap(Endpoint::list).isPresent()) {
            output.refuse(
                    "groupBy",
                    "cannot be used on an xref list. Group into a file or a topic, and fill the list from that.");
        }
        Stage stage = output.section("stage")
                .map(section -> stage(section, output.has("jdbc"), endpoints))
                // A file that stands in for the table has no database.
                .filter(chosen -> !(chosen instanceof InTable
                        && target.filter(Endpoint::isFile).isPresent()))
                .orElseGet(InStreams::new);

        return new GroupSpec(groupBy.position(), output.list("groupBy"), stage);
    }

    private static Stage stage(Section section, boolean hasDatabase, EndpointReader endpoints) {
        if (section.has("table") == section.has("directory")) {
            section.problems()
                    .add(
                            section.position(),
                            "'stage' takes one of {table: NAME} and {directory: DIR}. Without it, Kafka Streams does the grouping.");
        } else if (!hasDatabase) {
            section.refuse(
                    "table",
                    "stages in the output's own database, and this output has no 'jdbc'. Use {directory: DIR}, or remove 'stage'.");
        }
        Optional<Stage> table = section.text("table").map(InTable::new);
        Optional<Stage> directory = endpoints.path(section, "directory").map(InDirectory::new);
        section.finish();
        return table.or(() -> directory).orElseGet(InStreams::new);
    }
}
