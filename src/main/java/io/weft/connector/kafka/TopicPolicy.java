package io.weft.connector.kafka;

import java.time.Duration;
import java.util.Optional;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.TopicConfig;

/** The parts of a topic's configuration that Weft must respect. */
public record TopicPolicy(
        boolean compacted,
        boolean expires,
        long retentionMillis,
        long retentionBytes,
        Duration tombstoneLife,
        int largestMessage) {
    static TopicPolicy of(Config config) {
        String cleanup = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
        return new TopicPolicy(
                cleanup.contains(TopicConfig.CLEANUP_POLICY_COMPACT),
                cleanup.contains(TopicConfig.CLEANUP_POLICY_DELETE),
                Long.parseLong(config.get(TopicConfig.RETENTION_MS_CONFIG).value()),
                Long.parseLong(config.get(TopicConfig.RETENTION_BYTES_CONFIG).value()),
                Duration.ofMillis(Long.parseLong(
                        config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value())),
                Integer.parseInt(
                        config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value()));
    }

    /** The longest that the topic may keep a tombstone, short of a cleaner that is behind. */
    Duration longestTombstoneLife() {
        return compacted ? tombstoneLife : Duration.ofMillis(retentionMillis < 0 ? Long.MAX_VALUE : retentionMillis);
    }

    /** When retention deletes records, such as "after 7 days", or nothing if it never does. */
    public Optional<String> expiry() {
        if (!expires || (retentionMillis < 0 && retentionBytes < 0)) {
            return Optional.empty();
        }
        return Optional.of(
                retentionMillis < 0
                        ? "once a partition has " + retentionBytes + " bytes"
                        : "after " + DurationFormatUtils.formatDurationWords(retentionMillis, true, true));
    }
}
