package io.weft.runtime;

import io.weft.connector.kafka.ClusterSettings;
import io.weft.support.ConfigException;
import io.weft.topology.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * The cluster and the state directory that a command works with.
 *
 * @param cluster null if the user has given none, and lists and sequences are on the embedded broker
 */
public record RunEnvironment(@Nullable ClusterSettings cluster, StateDirectory state) {
    public boolean isEmbedded() {
        return cluster == null;
    }

    /**
     * The message that refuses a topic when no cluster is given. No other program could reach a topic on the embedded
     * broker.
     */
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
