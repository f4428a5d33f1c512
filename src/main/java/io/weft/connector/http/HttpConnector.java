package io.weft.connector.http;

import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import java.util.Optional;

/** Reads {@code http: {...}}. */
public final class HttpConnector implements EndpointKind {
    @Override
    public String key() {
        return "http";
    }

    @Override
    public Optional<String> whyNot(EndpointSection.Role role) {
        return role == EndpointSection.Role.REFERENCE
                ? Optional.empty()
                : Optional.of("is only for references, since a service is asked by key.");
    }

    @Override
    public Optional<HttpEndpoint> read(EndpointSection section) {
        return new HttpReader(section).read();
    }

    /** A file takes the place of the service, so nothing about its calls matters. */
    @Override
    public void skip(EndpointSection section) {
        section.keys().entry("cache");
    }
}
