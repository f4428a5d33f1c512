package io.weft.runtime.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.weft.merge.Router;
import io.weft.plan.Plan;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Moves the input, exactly once, to a topic with a partition for each shard of the partitioned references. */
public final class RouteTopology {
    private RouteTopology() {}

    @SuppressWarnings(
            "removal") // The deprecated method of StreamPartitioner is still the one that must be implemented.
    public static Topology of(Plan plan, String input, String routed, DoubleConsumer recordsPerMessage) {
        return new Topology()
                .addSource(
                        (AutoOffsetReset) null,
                        "input",
                        MergeTopology.ANY_TIME,
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer(),
                        input)
                .addProcessor("route", () -> new RouteProcessor(new Router(plan), input, recordsPerMessage), "input")
                .addSink(
                        "routed",
                        routed,
                        new ByteArraySerializer(),
                        new ByteArraySerializer(),
                        (topic, shard, value, partitions) -> Optional.of(Set.of(Ints.fromByteArray(shard))),
                        "route");
    }

    /** A task that is revived after a failure gets this same processor again, so all state is in a new {@link RouteTask}. */
    private static final class RouteProcessor implements Processor<byte[], byte[], byte[], byte[]> {
        private final Router router;
        private final String topic;
        private final DoubleConsumer recordsPerMessage;
        private @Nullable RouteTask task;

        RouteProcessor(Router router, String topic, DoubleConsumer recordsPerMessage) {
            this.recordsPerMessage = recordsPerMessage;
            this.router = router;
            this.topic = topic;
        }

        @Override
        public void init(ProcessorContext<byte[], byte[]> context) {
            close();
            task = new RouteTask(router, context, recordsPerMessage);
            OpenTasks.ofThisThread()
                    .add(new TopicPartition(topic, context.taskId().partition()), task);
        }

        @Override
        public void process(Record<byte[], byte[]> record) {
            requireNonNull(task).take(record);
        }

        @Override
        public void close() {
            if (task != null) {
                OpenTasks.ofThisThread().remove(task);
                task.close();
                task = null;
            }
        }
    }
}
