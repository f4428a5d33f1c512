package io.weft.runtime.streams;

import com.google.common.primitives.Ints;
import io.weft.merge.InputRecord;
import io.weft.merge.Router;
import io.weft.plan.Plan;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Moves the input, exactly once, to a topic with a partition for each shard of the partitioned references. */
public final class RouteTopology {
    private RouteTopology() {}

    @SuppressWarnings(
            "removal") // The deprecated method of StreamPartitioner is still the one that must be implemented.
    public static Topology of(Plan plan, String input, String routed) {
        return new Topology()
                .addSource(
                        (AutoOffsetReset) null,
                        "input",
                        MergeTopology.ANY_TIME,
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer(),
                        input)
                .addProcessor("route", () -> new RouteProcessor(new Router(plan), input), "input")
                .addSink(
                        "routed",
                        routed,
                        new ByteArraySerializer(),
                        new ByteArraySerializer(),
                        (topic, shard, value, partitions) -> Optional.of(Set.of(Ints.fromByteArray(shard))),
                        "route");
    }

    private static final class RouteProcessor extends ContextualProcessor<byte[], byte[], byte[], byte[]>
            implements OpenTask {
        private final Router router;
        private final String topic;

        RouteProcessor(Router router, String topic) {
            this.router = router;
            this.topic = topic;
        }

        @Override
        public void init(ProcessorContext<byte[], byte[]> context) {
            super.init(context);
            OpenTasks.ofThisThread()
                    .add(new TopicPartition(topic, context.taskId().partition()), this);
        }

        @Override
        public void close() {
            OpenTasks.ofThisThread().remove(this);
        }

        @Override
        public void process(Record<byte[], byte[]> record) {
            InputRecord input = Records.input(record, context());
            context()
                    .forward(new Record<>(
                            Ints.toByteArray(router.shard(input)),
                            Router.wrap(input),
                            context().currentSystemTimeMs()));
        }
    }
}
