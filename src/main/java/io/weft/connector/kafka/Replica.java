package io.weft.connector.kafka;

import io.weft.reference.Size;
import io.weft.store.Checkpoint;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A local copy of a topic, which a {@link Follower} keeps current. All calls but {@link #size} come from the follower's thread. */
public interface Replica {
    /**
     * Opens the copy of this topic, or builds one. It is called again whenever the follower starts over, as when the topic
     * has gained partitions or has been re-created.
     *
     * @return where to go on reading each partition
     */
    Checkpoint open(TopicInfo topic);

    /**
     * Stores the records and the checkpoint after them, atomically. There may be no records.
     *
     * @return false, with nothing done, if the copy must be opened again to take them
     */
    boolean apply(Iterable<ConsumerRecord<byte[], byte[]>> records, Checkpoint reached);

    /** The copy has caught up since it was last opened, so lookups may use it. */
    void markCurrent();

    /**
     * The copy no longer equals its topic. The next {@link #open} must build another, or fail.
     *
     * @param reason completes "It is built again, since"
     */
    void discard(String reason);

    /** From any thread. Absent while the copy is being built. */
    Optional<Size> size();

    /** Why the copy must not be used as it is. A later record may cure that, so it ends the run only at the topic's end. */
    default Optional<RuntimeException> defect() {
        return Optional.empty();
    }

    /** How long the topic keeps a tombstone, if missing one would matter. */
    default Optional<Duration> tombstoneLife() {
        return Optional.empty();
    }

    /** Whether it should be opened again, such as to load the records that it lags by in bulk. */
    default boolean wantsReopening(long lag) {
        return false;
    }
}
