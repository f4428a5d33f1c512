package io.weft.runtime.streams;

import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/** A task's ticks by the wall clock. It runs no faster than the task needs, since each tick makes Kafka Streams commit. */
final class TaskClock {
    private final ProcessorContext<?, ?> context;
    private final Punctuator tick;
    private @Nullable Duration period;
    private @Nullable Cancellable scheduled;

    TaskClock(ProcessorContext<?, ?> context, Punctuator tick) {
        this.context = context;
        this.tick = tick;
    }

    /** @param wanted null stops it */
    void every(@Nullable Duration wanted) {
        if (Objects.equals(wanted, period)) {
            return;
        }
        if (scheduled != null) {
            scheduled.cancel();
        }
        period = wanted;
        scheduled = wanted == null ? null : context.schedule(wanted, PunctuationType.WALL_CLOCK_TIME, tick);
    }
}
