package io.weft.runtime;

import io.weft.connector.kafka.Cluster;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.Plan;
import io.weft.runtime.streams.RunningStreams;
import io.weft.store.StoreMemory;
import io.weft.support.Retrier;
import io.weft.support.progress.Progress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a run, for the metrics and the HTTP server, which read them from other threads. Each is absent until the
 * run has started it.
 */
public final class RunParts {
    /** The topic that the run reads, and the consumer group that reads it. */
    public record Input(Cluster cluster, String topic, String group) {}

    private volatile double recordsPerRoutedMessage = 1;
    private final Plan plan;
    private final RunOptions options;
    private final Retrier retrier;
    private final CommittedCounts committedCounts;
    private final Progress progress;
    public volatile @Nullable Input input;
    public volatile @Nullable Input routed;
    volatile @Nullable StoreMemory memory;
    volatile @Nullable References references;
    public volatile @Nullable RunningStreams streams;
    public volatile @Nullable RunningStreams router;
    public volatile @Nullable RunningStreams grouping;

    RunParts(Plan plan, RunOptions options, Retrier retrier, Progress progress) {
        this.plan = plan;
        this.options = options;
        this.retrier = retrier;
        this.committedCounts = CommittedCounts.of(plan.topology());
        this.progress = progress;
    }

    public RunOptions options() {
        return options;
    }

    public Retrier retrier() {
        return retrier;
    }

    public Plan plan() {
        return plan;
    }

    public CommittedCounts committedCounts() {
        return committedCounts;
    }

    public Progress progress() {
        return progress;
    }

    public Optional<Input> input() {
        return Optional.ofNullable(input);
    }

    /** The topic through which the input is routed to its shards, if a reference is partitioned. */
    public Optional<Input> routed() {
        return Optional.ofNullable(routed);
    }

    /** About how many records a message of the routed topic has lately. */
    public double recordsPerRoutedMessage() {
        return recordsPerRoutedMessage;
    }

    /** Takes the average of a few messages into a moving average. */
    public synchronized void noteRoutedMessages(double recordsPerMessage) {
        recordsPerRoutedMessage += (recordsPerMessage - recordsPerRoutedMessage) / 16;
    }

    public Optional<StoreMemory> memory() {
        return Optional.ofNullable(memory);
    }

    /** Present once all are loaded. */
    public Optional<References> references() {
        return Optional.ofNullable(references);
    }

    /** The applications of Kafka Streams that are at work: the merge, and those that route and group. */
    public List<RunningStreams> streams() {
        return Stream.of(streams, router, grouping)
                .filter(Objects::nonNull)
                .filter(RunningStreams::isRunning)
                .toList();
    }

    /** Whether the references are loaded and records are being merged. */
    public boolean isReady() {
        boolean local = input == null;
        return (local
                        || Optional.ofNullable(streams)
                                .map(RunningStreams::isRunning)
                                .orElse(false))
                && references().map(References::areComplete).orElse(false);
    }

    public boolean hasTooManyRejects() {
        return committedCounts.summary().rejects() > plan.topology().rejects().max();
    }
}
