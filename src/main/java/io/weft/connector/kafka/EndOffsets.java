package io.weft.connector.kafka;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;

/**
 * Where the partitions of a topic ended at one time.
 *
 * @param leaderEpochs of the leaders that answered; 0 where a broker does not tell
 */
public record EndOffsets(TopicInfo topic, Map<Integer, Long> offsets, Map<Integer, Integer> leaderEpochs) {
    /** Read-committed gives the last stable offsets, and read-uncommitted the high watermarks. */
    public static KafkaFuture<EndOffsets> query(Admin admin, TopicInfo topic, IsolationLevel isolation) {
        return admin.listOffsets(
                        Maps.toMap(topic.partitions(), unused -> OffsetSpec.latest()),
                        new ListOffsetsOptions(isolation))
                .all()
                .thenApply(found -> {
                    Map<Integer, Long> offsets = new HashMap<>();
                    Map<Integer, Integer> epochs = new HashMap<>();
                    found.forEach((partition, end) -> {
                        offsets.put(partition.partition(), end.offset());
                        epochs.put(partition.partition(), end.leaderEpoch().orElse(0));
                    });
                    return new EndOffsets(topic, offsets, epochs);
                });
    }

    /** Whether a partition has had a leader election since the other offsets were taken. */
    boolean hasNewLeaderSince(EndOffsets earlier) {
        return leaderEpochs.entrySet().stream()
                .anyMatch(epoch -> epoch.getValue() > earlier.leaderEpochs.getOrDefault(epoch.getKey(), 0));
    }

    /** Whether a reader that has come this far has all that the target covers, on the same log. */
    boolean covers(EndOffsets target) {
        return topic.equals(target.topic)
                && !target.hasNewLeaderSince(this)
                && Offsets.distance(offsets, target.offsets) == 0;
    }
}
