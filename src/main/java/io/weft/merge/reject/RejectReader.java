package io.weft.merge.reject;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.merge.InputRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a reject back into the input record that it was, for a replay. */
public final class RejectReader {
    private static final Logger LOG = LoggerFactory.getLogger(RejectReader.class);
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private final String topology;

    public RejectReader(String topology) {
        this.topology = topology;
    }

    /** Whether this message of a rejects topic, which topologies may share, is a reject of this topology. */
    public boolean owns(byte @Nullable [] message) {
        return own(message).isPresent();
    }

    private Optional<JsonNode> own(byte @Nullable [] message) {
        try {
            return Optional.ofNullable(message == null ? null : JSON.readTree(message))
                    .filter(reject -> reject.path("topology").asText().equals(topology));
        } catch (IOException foreign) {
            return Optional.empty();
        }
    }

    /** What cannot be sent again comes back as a tombstone, which counts as filtered. */
    public InputRecord original(InputRecord message) {
        InputRecord skipped = new InputRecord(
                null, null, List.of(), message.topic(), message.partition(), message.offset(), message.timestamp());
        JsonNode reject = own(message.value()).orElse(null);
        if (reject == null) {
            return skipped;
        }
        JsonNode source = reject.path("source");
        if (reject.has("truncated") || reject.has("output") || !source.has("topic") || !reject.has("timestamp")) {
            LOG.warn(
                    "The reject at offset {} of {} is not replayed: it has no whole Kafka record, or other outputs have taken that",
                    message.offset(),
                    message.topic());
            return skipped;
        }
        return new InputRecord(
                bytes(reject, "key"),
                bytes(reject, "record"),
                reject.path("headers")
                        .valueStream()
                        .map(header ->
                                new InputRecord.Header(header.path("name").asText(), bytes(header, "value")))
                        .toList(),
                source.path("topic").asText(),
                source.path("partition").asInt(),
                source.path("offset").asLong(),
                Instant.parse(reject.path("timestamp").asText()).toEpochMilli());
    }

    private static byte @Nullable [] bytes(JsonNode parent, String name) {
        if (parent.has(name)) {
            return parent.path(name).asText().getBytes(UTF_8);
        }
        return parent.has(name + "Base64")
                ? Base64.getDecoder().decode(parent.path(name + "Base64").asText())
                : null;
    }
}
