package io.weft.connector.kafka;

import java.time.Duration;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.TopicConfig;

/** The parts of a topic's configuration that Weft must respect. */
public record TopicPolicy(
        boolean compacted, boolean expires, long retentionMillis, Duration tombstoneLife, int largestMessage) {
    static TopicPolicy of(Config config) {
        String cleanup = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
        return new TopicPolicy(
                cleanup.contains(TopicConfig.CLEANUP_POLICY_COMPACT),
                cleanup.contains(TopicConfig.CLEANUP_POLICY_DELETE),
                Long.parseLong(config.get(TopicConfig.RETENTION_MS_CONFIG).value()),
                Duration.ofMillis(Long.parseLong(
                        config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value())),
                Integer.parseInt(
                        config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value()));
    }
}
