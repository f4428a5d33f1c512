package io.weft.runtime.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Publisher;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.merge.InputRecord;
import io.weft.merge.reject.RejectReader;
import io.weft.runtime.RejectsPlace;
import io.weft.runtime.RunInput;
import io.weft.support.RunFailedException;
import io.weft.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * A topology's rejects as the input of an application of its own, whose offsets see to it that each is sent through
 * once. The user's input topic is not written to, so nothing else that reads it is affected.
 */
public final class ReplayInput implements RunInput {
    private final Application application;
    private final TopicInfo topic;
    private final TopicInfo origin;
    private final RejectReader reader;
    private final Map<Integer, Long> from;
    private final Map<Integer, Long> goal;

    public ReplayInput(Cluster cluster, Topology topology, TopicInfo origin) {
        this.application = application(cluster, topology);
        this.topic = new Topics(cluster).ensure(RejectsPlace.topic(topology), 1, Topics.KEPT);
        this.origin = origin;
        this.reader = new RejectReader(topology.name());
        this.from = firstUnreplayed(cluster, topology, topic);
        Offsets offsets = new Offsets(cluster, topic);
        if (!offsets.committed(application.id()).equals(from)) {
            Map<TopicPartition, OffsetAndMetadata> resumed = new HashMap<>();
            from.forEach((partition, offset) ->
                    resumed.put(new TopicPartition(topic.name(), partition), new OffsetAndMetadata(offset)));
            cluster.call(admin ->
                    admin.alterConsumerGroupOffsets(application.id(), resumed).all());
        }
        this.goal = offsets.afterLastRecords(from);
    }

    public static String id(Topology topology) {
        return Application.topic(topology.name(), "replay");
    }

    private static Application application(Cluster cluster, Topology topology) {
        return new Application(cluster, id(topology));
    }

    /** By the group's offsets or, since those expire, by the bookmark that each replay leaves. */
    public static Map<Integer, Long> firstUnreplayed(Cluster cluster, Topology topology, TopicInfo rejects) {
        Map<Integer, Long> first = new Offsets(cluster, rejects).unread(id(topology));
        new Topics(cluster)
                .find(bookmarks(application(cluster, topology), rejects))
                .ifPresent(marks -> {
                    try (RangeReader reader = new RangeReader(cluster, marks.name())) {
                        Offsets range = new Offsets(cluster, marks);
                        reader.read(
                                range.starts(),
                                range.highWatermarks(),
                                mark -> first.merge(
                                        Integer.valueOf(new String(mark.key(), UTF_8)),
                                        Long.valueOf(new String(mark.value(), UTF_8)),
                                        Math::max));
                    }
                });
        return first;
    }

    /** In format 1, a record's key is a partition of the rejects and its value an offset, both as digits. */
    private static String bookmarks(Application application, TopicInfo rejects) {
        return application.topic("bookmarks-1-" + rejects.shortId());
    }

    @Override
    public Application application() {
        return application;
    }

    @Override
    public TopicInfo topic() {
        return topic;
    }

    @Override
    public TopicInfo origin() {
        return origin;
    }

    @Override
    public InputRecord original(InputRecord reject) {
        return reader.original(reject);
    }

    @Override
    public boolean isResumed() {
        return true;
    }

    @Override
    public Map<Integer, Long> goal() {
        return goal;
    }

    @Override
    public long backlog() {
        return Offsets.distance(from, goal);
    }

    @Override
    public @Nullable String instanceId() {
        return null;
    }

    @Override
    public void seeded() {}

    @Override
    public RuntimeException lost(Map<TopicPartition, Long> offsets) {
        return new RunFailedException(
                "Rejects were deleted from '" + topic.name() + "' during the replay. Replay again for the rest.");
    }

    @Override
    public void close() {
        Cluster cluster = application.cluster();
        if (goal.isEmpty() || cluster.retrier().hasEnded()) {
            return;
        }
        TopicInfo marks = new Topics(cluster)
                .ensure(
                        bookmarks(application, topic),
                        1,
                        Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
        try (Publisher publisher = new Publisher(cluster, marks.name())) {
            new Offsets(cluster, topic)
                    .committed(application.id())
                    .forEach((partition, offset) -> publisher.send(
                            partition.toString().getBytes(UTF_8),
                            offset.toString().getBytes(UTF_8)));
            publisher.flush();
        }
    }
}
