package io.weft.connector.kafka;

import io.weft.support.OutageException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Keeps the promise that a record sees every reference change that was visible before it was written. After a record
 * has been read, and before it is looked up, the fence asks where each reference topic ends, and waits for its store to
 * get there.
 */
public final class Fence {
    private static final Duration RECHECK = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final List<Follower> followers;

    public Fence(Cluster cluster, List<Follower> followers) {
        this.cluster = cluster;
        this.followers = followers;
    }

    public boolean isNeeded() {
        return !followers.isEmpty();
    }

    /** Returns once every store has all that a read-committed consumer could see when this was called. */
    public void pass() {
        probes(IsolationLevel.READ_COMMITTED).forEach(Probe::await);
    }

    /** Returns at once, with a way to ask whether the stores have come past all that is written now, committed or not. */
    public BooleanSupplier watchWritten() {
        List<Probe> probes = probes(IsolationLevel.READ_UNCOMMITTED);
        return () -> probes.stream().allMatch(Probe::isReached);
    }

    private List<Probe> probes(IsolationLevel isolation) {
        return followers.stream()
                .map(follower -> new Probe(follower, isolation))
                .toList();
    }

    /** Its first questions are on their way once it is made, so that all references share one round trip. */
    private final class Probe {
        private final Follower follower;
        private final IsolationLevel isolation;
        private TopicInfo topic;
        private KafkaFuture<TopicInfo> description;
        private KafkaFuture<Map<Integer, Long>> ends;

        Probe(Follower follower, IsolationLevel isolation) {
            this.follower = follower;
            this.isolation = isolation;
            this.topic = follower.topic();
            this.description = describe();
            this.ends = listEnds();
        }

        boolean isReached() {
            Map<Integer, Long> target = cluster.retrier().retry(this::answer);
            return follower.reaches(topic, target, Duration.ZERO);
        }

        void await() {
            Map<Integer, Long> target = cluster.retrier().retry(this::answer);
            while (!follower.reaches(topic, target, RECHECK)) {
                // Asking again names an outage and notices a new topic. The old target stands, or a busy topic is never
                // reached.
                cluster.retrier().proceed();
                TopicInfo before = topic;
                askAgain();
                Map<Integer, Long> fresh = cluster.retrier().retry(this::answer);
                if (!topic.equals(before) || Offsets.distance(fresh, target) > 0) {
                    target = fresh;
                }
            }
        }

        private Map<Integer, Long> answer() {
            try {
                TopicInfo now = cluster.once(unused -> description);
                if (!now.equals(topic)) {
                    topic = now;
                    follower.observe(now);
                    ends = listEnds();
                }
                return cluster.once(unused -> ends);
            } catch (OutageException away) {
                askAgain();
                throw away.getCause() instanceof UnknownTopicOrPartitionException
                        ? new OutageException("the topic '" + topic.name() + "', which has been deleted", away)
                        : away;
            }
        }

        private void askAgain() {
            description = describe();
            ends = listEnds();
        }

        private KafkaFuture<TopicInfo> describe() {
            return cluster.send(admin -> Topics.describe(admin, topic.name()));
        }

        private KafkaFuture<Map<Integer, Long>> listEnds() {
            return cluster.send(admin -> Offsets.list(admin, topic, OffsetSpec.latest(), isolation));
        }
    }
}
