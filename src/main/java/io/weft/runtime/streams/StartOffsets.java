package io.weft.runtime.streams;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Is told when a partition of the input gets its first offset, and when its offset is no longer in the topic. */
public interface StartOffsets {
    /** A partition has been given its first offset. */
    void seeded();

    /** The failure to stop with, now that the topic no longer has these offsets. */
    RuntimeException lost(Map<TopicPartition, Long> offsets);
}
