package io.weft.runtime;

import io.weft.connector.kafka.ClusterSettings;
import io.weft.support.ConfigException;
import io.weft.topology.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * Where a command works.
 *
 * @param cluster null for the embedded broker
 */
public record RunEnvironment(@Nullable ClusterSettings cluster, StateDirectory state) {
    public boolean isEmbedded() {
        return cluster == null;
    }

    /** What users put on a topic of the embedded broker, nothing else could reach. */
    public static String noBroker(String topic) {
        return "The topic '" + topic
                + "' needs a Kafka cluster. Give its address with --bootstrap-server ('weft broker' starts a"
                + " local one), or put a file in the topic's place with --file NAME=PATH.";
    }

    /** Refuses a topic where there is only the embedded broker. */
    public void requireClusterFor(Endpoint endpoint) {
        if (isEmbedded() && endpoint.isTopic()) {
            throw new ConfigException(
                    endpoint.position(),
                    noBroker(endpoint.messages().orElseThrow().topic()));
        }
    }
}
