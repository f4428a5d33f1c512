package io.weft.connector.kafka;

import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import java.util.Optional;

/** Reads {@code topic: NAME}. */
public final class TopicConnector implements EndpointKind {
    @Override
    public String key() {
        return "topic";
    }

    @Override
    public Optional<TopicEndpoint> read(EndpointSection section) {
        return section.keys()
                .value(key(), EndpointSection.TOPIC_NAME)
                .map(name -> new TopicEndpoint(section.format().topic(name)));
    }

    /** With a file in the topic's place, the settings of its messages do not count. */
    @Override
    public void skip(EndpointSection section) {}
}
