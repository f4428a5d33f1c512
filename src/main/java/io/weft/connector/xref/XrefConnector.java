package io.weft.connector.xref;

import io.weft.connector.kafka.DurableTopics;
import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.util.Map;
import java.util.Optional;

/** Reads {@code xref: LIST}. */
public final class XrefConnector implements EndpointKind {
    private static final Setting<Boolean> OVERWRITES =
            Setting.oneOf(Map.of("append", false, "overwrite", true), "one of append, overwrite");

    @Override
    public String key() {
        return "xref";
    }

    @Override
    public Optional<String> whyNot(EndpointSection.Role role) {
        return role == EndpointSection.Role.INPUT ? Optional.of(DurableTopics.NO_INPUT) : Optional.empty();
    }

    @Override
    public Optional<XrefEndpoint> read(EndpointSection section) {
        Section keys = section.keys();
        if (!section.isOutput()) {
            keys.refuse("types", "is not for lists, whose ids are text. Remove it, and CAST where a number is needed.");
        }
        boolean overwrites =
                section.isOutput() && keys.value("mode", OVERWRITES).orElse(false);
        return DurableTopics.readName(section, key())
                .map(name -> new XrefEndpoint(name, overwrites, section.declaration()));
    }
}
