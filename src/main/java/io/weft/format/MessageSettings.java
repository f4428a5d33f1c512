package io.weft.format;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How the messages of a topic are encoded.
 *
 * @param format JSON or Avro
 * @param framing null means Confluent's if the topology has a registry, and else bare
 * @param keySchema the {@code .avsc} of Avro keys
 */
public record MessageSettings(
        String topic,
        Format format,
        @Nullable Framing framing,
        Envelope envelope,
        KeyFormat keyFormat,
        @Nullable Path keySchema,
        Declaration declaration) {
    public enum Framing {
        CONFLUENT,
        BARE
    }

    public enum Envelope {
        NONE,
        DEBEZIUM
    }

    public enum KeyFormat {
        TEXT,
        JSON,
        AVRO
    }
}
