package io.weft.stream;

import io.weft.failure.Futures;
import io.weft.merge.BatchParts;
import io.weft.merge.InputRecord;
import io.weft.merge.Merged;
import io.weft.merge.Merger;
import io.weft.merge.Message;
import io.weft.merge.Outcome;
import io.weft.metrics.Tally;
import io.weft.plan.Target;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * One task, from its start to its close: gathers records into batches, has one batch at a time merged on another
 * thread, and sends the messages on. Everything here runs on the stream thread.
 */
final class MergeTask implements OpenTask {
    /** A batch that is not full goes once no record has come for a tick, or once it is {@link #LINGER} old. */
    static final Duration TICK = Duration.ofMillis(5);

    private static final Duration LINGER = Duration.ofMillis(40);

    /** A full batch waits this long for the one before it. After that the partition is paused, and the thread goes on. */
    private static final Duration PATIENCE = Duration.ofMillis(200);

    private final Engine engine;
    private final ProcessorContext<byte[], byte[]> context;
    private final Merger merger;
    private final LongConsumer fence;
    private final Backlog backlog;
    private final List<String> sinks;

    private final BatchParts parts;
    private Tally uncommitted;
    private @Nullable Future<Merged> merging;
    private boolean overdue;
    private boolean arrived;
    private long gatheringSince;

    /** Runs only while there is work, since each tick makes Kafka Streams commit. */
    private @Nullable Cancellable clock;

    MergeTask(Engine engine, ProcessorContext<byte[], byte[]> context, TopicPartition partition) {
        this.engine = engine;
        this.context = context;
        this.merger =
                new Merger(engine.plan(), engine.workers(), engine.lists(), engine.destinations(), engine.ledger());
        this.fence = engine.fences().apply(partition);
        this.backlog = new Backlog(engine.batchSize());
        this.sinks = IntStream.range(0, engine.destinations().size())
                .mapToObj(MergeTopology::sink)
                .toList();
        this.parts = new BatchParts(
                engine.plan(),
                engine.destinations(),
                (destination, key, part) -> context.forward(
                        new Record<>(key, part, context.currentSystemTimeMs()), sinks.get(destination)));
        this.uncommitted = engine.ledger().newTally();
    }

    void take(Record<byte[], byte[]> record) {
        RecordMetadata origin = context.recordMetadata().orElseThrow();
        backlog.add(new InputRecord(
                record.key(),
                record.value(),
                headers(record.headers()),
                origin.topic(),
                origin.partition(),
                origin.offset(),
                record.timestamp()));
        arrived = true;
        if (clock == null) {
            clock = context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, this::tick);
            gatheringSince = context.currentSystemTimeMs();
        }
        if (backlog.hasFullBatch()) {
            overdue = merging != null && (overdue ? !merging.isDone() : !Futures.finishes(merging, PATIENCE));
            advance(true);
        }
    }

    private void tick(long now) {
        advance(!arrived || backlog.hasFullBatch() || now - gatheringSince >= LINGER.toMillis());
        arrived = false;
        if (backlog.isEmpty() && clock != null) {
            clock.cancel();
            clock = null;
            if (engine.eager()) {
                context.commit();
            }
        }
    }

    /** Starts the next batch before it sends the last one's messages, so that the two overlap. */
    private void advance(boolean batchIsDue) {
        if (merging != null && !merging.isDone()) {
            return;
        }
        Merged merged = merging == null ? null : Futures.join(merging);
        merging = null;
        overdue = false;
        if (merged != null) {
            backlog.endBatch(merged.outcomes().size());
        }
        if (batchIsDue && !backlog.isEmpty()) {
            List<InputRecord> batch = backlog.beginBatch();
            gatheringSince = context.currentSystemTimeMs();
            merging = engine.executor().submit(() -> {
                fence.accept(batch.get(batch.size() - 1).offset());
                return merger.merge(batch);
            });
        }
        if (merged != null) {
            merged.outcomes().forEach(this::send);
            parts.flush();
            Sampling.sample(merged, engine);
            uncommitted.add(merged.tally());
        }
    }

    private void send(Outcome outcome) {
        InputRecord record = outcome.record();
        for (Message message : outcome.messages()) {
            if (parts.take(message)) {
                continue;
            }
            // Only a user's own output topic carries the record's time and headers on.
            boolean passesOn = message.destination() < engine.plan().outputs().size()
                    && engine.plan().outputs().get(message.destination()).target() instanceof Target.Topic;
            Record<byte[], byte[]> sent = passesOn
                    ? new Record<>(message.key(), message.value(), record.timestamp(), headers(record.headers()))
                    : new Record<>(message.key(), message.value(), context.currentSystemTimeMs());
            context.forward(sent, sinks.get(message.destination()));
        }
    }

    private static List<InputRecord.Header> headers(Headers headers) {
        Header[] all = headers.toArray();
        return all.length == 0
                ? List.of()
                : Stream.of(all)
                        .map(header -> new InputRecord.Header(header.key(), header.value()))
                        .toList();
    }

    private static @Nullable Headers headers(List<InputRecord.Header> headers) {
        if (headers.isEmpty()) {
            return null;
        }
        Headers all = new RecordHeaders();
        headers.forEach(header -> all.add(header.name(), header.value()));
        return all;
    }

    @Override
    public OptionalLong firstUnfinished() {
        return backlog.firstOffset();
    }

    @Override
    public boolean isCongested() {
        return backlog.hasFullBatch();
    }

    @Override
    public void committed() {
        uncommitted.committed();
        engine.ledger().commit(uncommitted);
        uncommitted = engine.ledger().newTally();
    }

    /** What is unfinished was never committed, so the partition's next owner reads it again. */
    void close() {
        if (merging != null) {
            merging.cancel(true);
        }
        if (clock != null) {
            clock.cancel();
        }
    }
}
