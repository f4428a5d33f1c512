package io.weft.observe;

import static java.util.Objects.requireNonNullElse;

import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.runtime.RunParts;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/** Measures the lag of the whole consumer group, in offsets of the input topic. */
final class InputLag {
    private record Reading(Map<Integer, Long> reached, Map<Integer, Long> ends) {}

    private @Nullable Reading last;
    private @Nullable Long lagOfRecords;

    long measure(RunParts.Input input) {
        Cluster cluster = input.cluster();
        TopicInfo topic = cluster.once(admin -> Topics.describe(admin, input.topic()));
        Offsets offsets = new Offsets(cluster, topic);
        Map<Integer, Long> reached = new HashMap<>(ask(cluster, topic, OffsetSpec.earliest()));
        reached.putAll(offsets.committed(input.group()));
        Reading reading = new Reading(reached, ask(cluster, topic, OffsetSpec.latest()));
        long lag = Offsets.distance(reached, reading.ends());
        if (!reading.equals(last)) {
            last = reading;
            lagOfRecords = null;
        } else if (lag > 0 && lagOfRecords == null) {
            // The lag has not moved since the last sample. Offsets are never committed past transaction markers or
            // aborted records at the end of a partition, so leave those out, or they would look like a stall.
            lagOfRecords = Offsets.distance(reached, offsets.afterLastRecords(reached));
        }
        return requireNonNullElse(lagOfRecords, lag);
    }

    /** Makes one attempt, which fails in an outage. The run's own calls would retry, and hold up the sampling. */
    static Map<Integer, Long> ask(Cluster cluster, TopicInfo topic, OffsetSpec which) {
        return cluster.once(admin -> Offsets.list(admin, topic, which, IsolationLevel.READ_COMMITTED));
    }
}
