package io.weft.topology;

import io.weft.format.Declaration;
import io.weft.reference.list.Ids;
import io.weft.support.Position;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.nio.file.Path;

/**
 * The part of a topology that an {@link EndpointKind} reads.
 *
 * @param keys of the input, the reference or the output
 */
public record EndpointSection(
        Section keys, Role role, Declaration declaration, FormatReader format, Path topologyFile) {
    /** The name of a topology, a list or a sequence. */
    public static final Setting<String> NAME = Setting.matching(Ids.NAME, Ids.NAME_RULE);

    public static final Setting<String> TOPIC_NAME = Setting.matching(
            "(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}", "made of letters, digits, '.', '_' and '-', as Kafka's names are");

    public enum Role {
        INPUT,
        REFERENCE,
        OUTPUT
    }

    public boolean isOutput() {
        return role == Role.OUTPUT;
    }

    public Position position() {
        return declaration.position();
    }

    /** Reads a path, which is relative to the topology's folder. */
    public static Setting<Path> pathBeside(Path topologyFile) {
        return Setting.parsedBy(text -> topologyFile.resolveSibling(text).normalize(), "a path");
    }
}
