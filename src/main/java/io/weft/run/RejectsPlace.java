package io.weft.run;

import static java.util.Objects.requireNonNullElse;

import io.weft.topology.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where a topology's rejects are kept. */
public final class RejectsPlace {
    private RejectsPlace() {}

    /** The file, if they go to one. */
    public static Optional<Path> file(Topology topology, Site site) {
        return Optional.ofNullable(topology.rejects().file())
                .or(() -> Optional.of(defaultFile(topology, site)).filter(unused -> site.isEmbedded()));
    }

    public static String topic(Topology topology) {
        return requireNonNullElse(topology.rejects().topic(), topology.name() + ".rejects");
    }

    public static String describe(Topology topology, Site site) {
        return file(topology, site).map(Path::toString).orElse("the topic " + topic(topology));
    }

    private static Path defaultFile(Topology topology, Site site) {
        String name = topology.name() + ".rejects.jsonl";
        return Files.isWritable(topology.file().toAbsolutePath().resolveSibling(""))
                ? topology.file().resolveSibling(name)
                : site.state().root().resolve(name);
    }
}
