package io.weft.connector.kafka;

import io.weft.reference.Size;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A local copy of a topic, which a {@link Follower} keeps current. All changes come from the follower's thread. */
public interface Replica {
    /**
     * Opens the copy of this topic, and builds it anew if it cannot be trusted. It is called again whenever the topic
     * has changed.
     *
     * @return for each partition, the offset to read next
     */
    Map<Integer, Long> open(TopicInfo topic);

    /** Stores the records and the positions after them, atomically. There may be no records. */
    void apply(Iterable<ConsumerRecord<byte[], byte[]>> records, Map<Integer, Long> positions);

    /** From any thread. Absent while the copy is being built. */
    Optional<Size> size();

    /** Whether it needs to be opened again, though the topic is the same. */
    default boolean isOutgrown() {
        return false;
    }
}
