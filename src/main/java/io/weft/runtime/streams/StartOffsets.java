package io.weft.runtime.streams;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Hears what becomes of the input's offsets. */
public interface StartOffsets {
    /** A partition has been given its first offset. */
    void seeded();

    /** The failure to stop with, now that the topic no longer has these offsets. */
    RuntimeException lost(Map<TopicPartition, Long> offsets);
}
