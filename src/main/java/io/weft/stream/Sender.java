package io.weft.stream;

import io.weft.merge.BatchParts;
import io.weft.merge.Message;
import io.weft.merge.Outcome;
import io.weft.plan.Target;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Puts a batch's messages into the task's transaction. */
final class Sender {
    private final ProcessorContext<byte[], byte[]> context;
    private final List<String> sinks;
    private final BatchParts parts;

    /** Only a user's own output topic carries the record's time and headers on. */
    private final boolean[] passesOn;

    Sender(Engine engine, ProcessorContext<byte[], byte[]> context) {
        this.context = context;
        this.sinks = IntStream.range(0, engine.destinations().size())
                .mapToObj(MergeTopology::sink)
                .toList();
        this.parts = new BatchParts(engine.plan(), engine.destinations(), this::sendOwn);
        this.passesOn = new boolean[sinks.size()];
        for (int i = 0; i < engine.plan().outputs().size(); i++) {
            passesOn[i] = engine.plan().outputs().get(i).target() instanceof Target.Topic;
        }
    }

    void send(List<Outcome> outcomes) {
        for (Outcome outcome : outcomes) {
            for (Message message : outcome.messages()) {
                if (parts.take(message)) {
                    continue;
                }
                if (passesOn[message.destination()]) {
                    context.forward(Records.output(message, outcome.record()), sinks.get(message.destination()));
                } else {
                    sendOwn(message.destination(), message.key(), message.value());
                }
            }
        }
        parts.flush();
    }

    private void sendOwn(int destination, byte @Nullable [] key, byte @Nullable [] value) {
        context.forward(new Record<>(key, value, context.currentSystemTimeMs()), sinks.get(destination));
    }
}
