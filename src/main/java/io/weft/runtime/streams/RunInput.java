package io.weft.runtime.streams;

import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.TopicInfo;
import io.weft.merge.InputRecord;
import java.io.Closeable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The input as Kafka Streams reads it: the user's topic, or the rejects that are replayed. */
public interface RunInput extends StartOffsets, Closeable {
    Application application();

    TopicInfo topic();

    /** The topic that the records came from, if that is another. */
    default TopicInfo origin() {
        return topic();
    }

    /** The input record that one of the topic stands for. */
    default InputRecord original(InputRecord record) {
        return record;
    }

    /** Whether earlier runs have read records that this one will not. */
    boolean isResumed();

    /** The group's offsets at which a bounded run is done. */
    Map<Integer, Long> goal();

    /** About how many records lie before the goal. */
    long backlog();

    /** The name that a restart has again, if a restart carries on. */
    @Nullable
    String instanceId();
}
