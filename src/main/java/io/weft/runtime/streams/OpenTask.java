package io.weft.runtime.streams;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/** What the Kafka clients of a stream thread need to know of each task that it runs. */
interface OpenTask {
    /** The tasks of the calling thread, by their input partition. Clients and tasks meet only on that thread. */
    ThreadLocal<Map<TopicPartition, OpenTask>> ON_THIS_THREAD = ThreadLocal.withInitial(HashMap::new);

    /** The offset of the first record that was taken in and whose messages are not yet sent. */
    OptionalLong firstUnfinished();

    /** Whether it has all the records that it can hold. */
    boolean isCongested();

    /** All that it has sent is now committed. */
    void committed();
}
