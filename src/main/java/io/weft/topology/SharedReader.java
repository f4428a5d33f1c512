package io.weft.topology;

import io.weft.connector.sequence.SequenceLog;
import io.weft.connector.xref.Ids;
import io.weft.format.Declaration;
import io.weft.record.Field;
import io.weft.record.Type;
import io.weft.support.Position;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the settings of xref lists and sequences. */
final class SharedReader {
    static final Setting<String> NAME = Setting.matching(Ids.NAME, Ids.NAME_RULE);
    private static final Setting<Boolean> OVERWRITES =
            Setting.oneOf(Map.of("append", false, "overwrite", true), "one of append, overwrite");

    private SharedReader() {}

    static boolean isShared(Section section) {
        return section.has("xref") || section.has("sequence");
    }

    static Optional<Endpoint> read(Section section, Declaration declaration, boolean written) {
        Position position = declaration.position();
        Stream.of("schema", "format").forEach(key -> section.refuse(key, "is not for lists and sequences. Remove it."));
        if (section.has("xref")) {
            if (!written) {
                section.refuse(
                        "types", "is not for lists, whose ids are text. Remove it, and CAST where a number is needed.");
            }
            boolean overwrites = written && section.value("mode", OVERWRITES).orElse(false);
            return section.value("xref", NAME).map(name -> new Endpoint.Xref(name, overwrites, position));
        } else if (written) {

            return Optional.empty();
        }
        boolean assigns = section.value("assign", Setting.FLAG).orElse(true);
        return section.value("sequence", NAME).map(name -> new Endpoint.Sequence(name, assigns, declaration));
    }

    /** The types of a file in the place of a sequence, as {@code weft sequence export} writes one. */
    static List<Declaration.Typed> withNumber(List<Declaration.Typed> types, Position position) {
        return Stream.concat(
                        Stream.of(new Declaration.Typed(new Field(SequenceLog.NUMBER, Type.BIGINT), position)),
                        types.stream())
                .toList();
    }
}
