package io.weft.runtime.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Publisher;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.topology.Topology;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/**
 * How far replays have read the rejects topic. That is the committed offsets of the replay's consumer group, with a
 * copy in a compacted topic, since offsets expire. In format 1, a key is a partition of the rejects topic and its value
 * is an offset, both as digits.
 */
public record ReplayBookmarks(Cluster cluster, Topology topology, TopicInfo rejects) {
    public static String applicationId(Topology topology) {
        return Application.topic(topology.name(), "replay");
    }

    public Map<Integer, Long> firstUnreplayed() {
        Map<Integer, Long> first = new Offsets(cluster, rejects).unread(applicationId(topology));
        new Topics(cluster).find(name()).ifPresent(marks -> {
            try (RangeReader reader = new RangeReader(cluster, marks.name())) {
                Offsets range = new Offsets(cluster, marks);
                reader.read(
                        range.starts(),
                        range.highWatermarks(),
                        mark -> first.merge(
                                Integer.valueOf(new String(mark.key(), UTF_8)),
                                Long.valueOf(new String(mark.value(), UTF_8)),
                                Math::max));
            }
        });
        return first;
    }

    /** Copies the group's committed offsets to the topic. */
    public void save() {
        new Topics(cluster)
                .ensure(name(), 1, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
        try (Publisher publisher = new Publisher(cluster, name())) {
            new Offsets(cluster, rejects)
                    .committed(applicationId(topology))
                    .forEach((partition, offset) -> publisher.send(
                            partition.toString().getBytes(UTF_8),
                            offset.toString().getBytes(UTF_8)));
            publisher.flush();
        }
    }

    private String name() {
        return Application.topic(applicationId(topology), "bookmarks-1-" + rejects.shortId());
    }
}
