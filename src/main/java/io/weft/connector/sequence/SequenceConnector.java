package io.weft.connector.sequence;

import io.weft.connector.kafka.DurableTopics;
import io.weft.record.Field;
import io.weft.record.Type;
import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import io.weft.topology.yaml.Setting;
import java.util.List;
import java.util.Optional;

/** Reads {@code sequence: NAME}. */
public final class SequenceConnector implements EndpointKind {
    @Override
    public String key() {
        return "sequence";
    }

    @Override
    public Optional<String> whyNot(EndpointSection.Role role) {
        return switch (role) {
            case INPUT -> Optional.of(DurableTopics.NO_INPUT);
            case OUTPUT -> Optional.of("is for references, which assign its numbers as they match. Move it there.");
            case REFERENCE -> Optional.empty();
        };
    }

    @Override
    public Optional<SequenceEndpoint> read(EndpointSection section) {
        Optional<String> name = DurableTopics.readName(section, key());

        boolean assigns = section.keys().value("assign", Setting.FLAG).orElse(true);
        return name.map(found -> new SequenceEndpoint(found, assigns, section.declaration()));
    }

    /** A file in the place of a sequence has it too, as {@code weft sequence export} writes one. */
    @Override
    public List<Field> fixedFields() {
        return List.of(new Field(SequenceLog.NUMBER, Type.BIGINT));
    }
}
