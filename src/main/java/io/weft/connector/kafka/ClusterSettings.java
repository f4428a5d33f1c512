package io.weft.connector.kafka;

import io.weft.support.ConfigException;
import io.weft.support.Position;
import java.util.HashMap;
import java.util.Map;

/** @param properties the user's own, for every client; a prefix such as {@code consumer.} narrows one to its kind */
public record ClusterSettings(String bootstrapServer, Map<String, String> properties) {
    public static final String BOOTSTRAP_SERVERS = "bootstrap.servers";

    /** Errors name the address, so it must hold no password. */
    public ClusterSettings {
        if (bootstrapServer.contains("@")) {
            throw new ConfigException(
                    Position.of(BOOTSTRAP_SERVERS),
                    "The address of Kafka has an account in it. Write HOST:PORT, and put the account in sasl.jaas.config.");
        }
    }

    /** The properties of one kind of client: Weft's defaults, and the user's over them. */
    Map<String, Object> client(String prefix, Map<String, ?> defaults) {
        Map<String, Object> merged = new HashMap<>(defaults);
        merged.put("enable.metrics.push", false);
        merged.putAll(properties);
        properties.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                merged.put(name.substring(prefix.length()), value);
            }
        });
        merged.put(BOOTSTRAP_SERVERS, bootstrapServer);
        return merged;
    }

    /** Has no secret. */
    @Override
    public String toString() {
        return "Kafka at " + bootstrapServer;
    }
}
