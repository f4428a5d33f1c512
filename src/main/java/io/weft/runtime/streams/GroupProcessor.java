package io.weft.runtime.streams;

import static java.util.Objects.requireNonNull;

import io.weft.connector.kafka.KafkaHeaders;
import io.weft.merge.Message;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.merge.group.Group;
import io.weft.merge.group.GroupWriter;
import io.weft.merge.group.Signal;
import java.time.Duration;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Adds one partition's partial aggregates to its totals. A continuous run writes each change at once. A bounded run
 * writes nothing until a {@link Signal} comes. A signal's offset is committed only once it has been carried out, so the
 * run can tell from the offsets that it is done, whichever instance did the work.
 */
final class GroupProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    private static final Duration TICK = Duration.ofMillis(1);
    private static final int GROUPS_A_TICK = 5000;

    /** Bounds what a restart must read again, and lets the topic be trimmed during a long run. */
    private static final Duration SAVING = Duration.ofSeconds(30);

    private final GroupTopology.Branch branch;
    private final GroupWriter writer;
    private final CommittedCounts committedCounts;
    private final boolean bounded;
    private final long heapPerTask;

    /** A task that is revived after a failure gets this same processor again, and must start afresh. */
    private @Nullable Task task;

    GroupProcessor(
            GroupTopology.Branch branch,
            GroupWriter writer,
            CommittedCounts committedCounts,
            boolean bounded,
            long heapPerTask) {
        this.heapPerTask = heapPerTask;
        this.branch = branch;
        this.writer = writer;
        this.committedCounts = committedCounts;
        this.bounded = bounded;
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        close();
        task = new Task(context);
        OpenTasks.ofThisThread()
                .add(new TopicPartition(branch.parts().name(), context.taskId().partition()), task);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        requireNonNull(task).take(record);
    }

    @Override
    public void close() {
        if (task != null) {
            OpenTasks.ofThisThread().remove(task);
            task.stopClock();
            task.saving.cancel();
            task = null;
        }
    }

    private final class Task implements OpenTask {
        private final ProcessorContext<byte[], byte[]> context;
        private final StoredTotals totals;
        private final Cancellable saving;
        private PendingCounts uncommitted = committedCounts.newPendingCounts();
        private @Nullable Cancellable clock;

        Task(ProcessorContext<byte[], byte[]> context) {
            this.context = context;
            this.totals =
                    new StoredTotals(writer.layout(), context.getStateStore(branch.store()), heapPerTask, this::write);
            this.saving = context.schedule(SAVING, PunctuationType.WALL_CLOCK_TIME, now -> totals.save());
        }

        void take(Record<byte[], byte[]> record) {
            long offset = context.recordMetadata().orElseThrow().offset();
            if (record.key() != null) {
                PackedAggregates.unpack(
                        record.key(), record.value(), (key, part) -> totals.add(key, part, offset, bounded));
                return;
            }
            totals.request(Signal.decode(record.value()), offset);
            if (clock == null) {
                clock = context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, now -> tick());
            }
        }

        private void tick() {
            if (totals.hasSignals()) {
                totals.writeSome(GROUPS_A_TICK);
            } else {
                stopClock();
                context.commit();
            }
        }

        private void write(Group group) {
            Message message = writer.write(group, uncommitted);
            context.forward(
                    new Record<>(
                            message.key(),
                            message.value(),
                            context.currentSystemTimeMs(),
                            KafkaHeaders.of(message.headers())),
                    branch.sink(message.destination()));
        }

        void stopClock() {
            if (clock != null) {
                clock.cancel();
                clock = null;
            }
        }

        @Override
        public OptionalLong firstUnfinished() {
            return totals.firstUnfinished();
        }

        @Override
        public void committed() {
            committedCounts.commit(uncommitted);
            uncommitted = committedCounts.newPendingCounts();
        }
    }
}
