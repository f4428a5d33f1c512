package io.weft.plan;

import io.weft.support.Position;
import io.weft.support.Problems;
import io.weft.topology.Endpoint;
import io.weft.topology.OutputSpec;
import io.weft.topology.ReferenceSpec;
import io.weft.topology.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds parts of a topology that are each right alone, but get in each other's way. */
final class Clashes {
    private Clashes() {}

    static void report(Topology topology, Problems problems) {
        Set<String> pipes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        checkName(topology.input().name(), topology.input().source().position(), pipes, problems);
        topology.references().forEach(reference -> checkName(reference.name(), reference.position(), pipes, problems));

        Map<Object, String> taken = new HashMap<>();
        for (ReferenceSpec reference : topology.references()) {
            if (reference.source() instanceof Endpoint.File file) {
                taken.put(identity(file.path()), "the reference '" + reference.name() + "'");
            }
        }
        taken.put(identity(topology.input().source()), "the input");
        Stream.of(
                        Optional.<Object>ofNullable(topology.rejects().topic()),
                        Optional.ofNullable(topology.rejects().file()).map(Clashes::identity))
                .flatMap(Optional::stream)
                .forEach(place -> {
                    String user = taken.put(place, "'rejects'");
                    if (user != null) {
                        problems.add(
                                Position.of(topology.file().toString()),
                                "'rejects' names " + place + ", and so does " + user + ". Choose another.");
                    }
                });
        for (OutputSpec output : topology.outputs()) {
            Object place = identity(output.target());
            String user = taken.get(place);
            if (user != null) {
                problems.add(
                        output.target().position(),
                        "The output '" + output.name() + "' writes the " + output.target() + ", which belongs to "
                                + user + ". Choose another.");
            } else if (output.target() instanceof Endpoint.File) {
                taken.put(place, "the output '" + output.name() + "'");
            }
        }
    }

    private static void checkName(String name, Position position, Set<String> pipes, Problems problems) {
        if (name.isEmpty() || name.startsWith("_")) {
            problems.add(
                    position,
                    "A pipe cannot be named '" + name + "': names that start with _ are Weft's own. Rename it.");
        } else if (!pipes.add(name)) {
            problems.add(position, "There is already a pipe named '" + name + "'. Rename one of them.");
        }
    }

    private static Object identity(Endpoint endpoint) {
        if (endpoint instanceof Endpoint.File file) {
            return identity(file.path());
        }
        return endpoint instanceof Endpoint.Topic topic ? topic.name() : endpoint;
    }

    private static Object identity(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException notThereYet) {
            return path.toAbsolutePath().normalize();
        }
    }
}
