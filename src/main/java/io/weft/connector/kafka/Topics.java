package io.weft.connector.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.merge.Destination;
import io.weft.support.RunFailedException;
import io.weft.support.Suggestions;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Finds, creates and deletes topics. */
public record Topics(Cluster cluster) {
    /** For what must never expire, and may be as large as a record can be. */
    public static final Map<String, String> KEPT = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1",
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            String.valueOf(Tuning.LARGEST_MESSAGE));

    /** How long the brokers may take to hear of a new topic before that counts as an outage. */
    private static final int SETTLING_TRIES = 500;

    private static final int SETTLING_MILLIS = 10;

    public Optional<TopicInfo> find(String name) {
        return cluster.callUnless(UnknownTopicOrPartitionException.class, admin -> describe(admin, name));
    }

    public static KafkaFuture<TopicInfo> describe(Admin admin, String name) {
        return requireNonNull(
                        admin.describeTopics(List.of(name)).topicNameValues().get(name))
                .thenApply(topic ->
                        new TopicInfo(name, topic.topicId(), topic.partitions().size()));
    }

    /** @param user what reads the topic, such as "the input" */
    public TopicInfo require(String name, String user) {
        // A topic that was made a moment ago may not have reached every broker.
        return find(name)
                .or(() -> {
                    cluster.retrier().cancellation().sleep(500);
                    return find(name);
                })
                .orElseThrow(() ->
                        new RunFailedException("The topic '" + name + "', which " + user + " reads, does not exist on "
                                + cluster.settings() + ". "
                                + Suggestions.nearest(name, names())
                                        .map(near -> "Did you mean '" + near + "'? ")
                                        .orElse("")
                                + "Create it, or fill it with 'weft load'."));
    }

    public Set<String> names() {
        return cluster.call(admin -> admin.listTopics().names());
    }

    /**
     * The topic, which is created if absent.
     *
     * @param partitions null leaves it to the broker
     */
    public TopicInfo ensure(String name, @Nullable Integer partitions, Map<String, String> configuration) {
        return find(name).orElseGet(() -> {
            create(name, partitions, configuration);
            for (int tries = 0; tries < SETTLING_TRIES && find(name).isEmpty(); tries++) {
                cluster.retrier().cancellation().sleep(SETTLING_MILLIS);
            }
            TopicInfo topic = cluster.call(admin -> describe(admin, name));
            awaitLeaders(topic);
            return topic;
        });
    }

    /**
     * A new topic is described before its leaders have made its logs. If a leader refuses an idempotent producer's first
     * batch and accepts the second, the first is out of sequence for ever. Only a leader that is ready tells an end offset.
     */
    private void awaitLeaders(TopicInfo topic) {
        cluster.call(admin -> EndOffsets.query(admin, topic, IsolationLevel.READ_UNCOMMITTED));
    }

    private void create(String name, @Nullable Integer partitions, Map<String, String> configuration) {
        NewTopic topic = new NewTopic(name, Optional.ofNullable(partitions), Optional.empty()).configs(configuration);
        try {
            cluster.callUnless(
                    TopicExistsException.class,
                    admin -> admin.createTopics(List.of(topic)).all());
        } catch (RunFailedException refused) {
            // Managed clusters cap the size of messages. Their own cap then applies, and is checked like any other.
            Map<String, String> plainer = new HashMap<>(configuration);
            boolean capped = refused.getCause() instanceof PolicyViolationException
                    || refused.getCause() instanceof InvalidConfigurationException;
            if (!capped || plainer.remove(TopicConfig.MAX_MESSAGE_BYTES_CONFIG) == null) {
                throw refused;
            }
            create(name, partitions, plainer);
        }
    }

    public TopicPolicy policy(String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        return TopicPolicy.of(cluster.call(admin ->
                requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource))));
    }

    /** The limits that the merge checks each message for this topic against. */
    public Destination destination(String name) {
        TopicPolicy policy = policy(name);
        return new Destination(name, Math.min(policy.largestMessage(), cluster.largestRequest()), policy.compacted());
    }

    /** Returns once the topics are gone, so that one of the same name can be made. */
    public void delete(Collection<String> names) {
        if (names.isEmpty()) {
            return;
        }
        cluster.callUnless(
                UnknownTopicOrPartitionException.class,
                admin -> admin.deleteTopics(names).all());
        for (int tries = 0; tries < SETTLING_TRIES && !Collections.disjoint(names(), names); tries++) {
            Uninterruptibles.sleepUninterruptibly(SETTLING_MILLIS, TimeUnit.MILLISECONDS);
        }
    }
}
