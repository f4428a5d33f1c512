package io.weft.connector.jdbc;

import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import java.util.Optional;

/** Reads {@code jdbc: {...}}. */
public final class JdbcConnector implements EndpointKind {
    @Override
    public String key() {
        return "jdbc";
    }

    @Override
    public Optional<JdbcEndpoint> read(EndpointSection section) {
        return new JdbcReader(section.keys(), section.declaration(), section.topologyFile()).read(section.isOutput());
    }
}
