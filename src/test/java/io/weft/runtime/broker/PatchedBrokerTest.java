package io.weft.runtime.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.DirectoryId;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.metadata.TopicRecord;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.metadata.LeaderConstants;
import org.apache.kafka.server.common.KRaftVersion;
import org.junit.jupiter.api.Test;

class PatchedBrokerTest {
    @Test
    void aPartitionWithoutALeaderDoesNotPassForADeletedOne() {
        KRaftMetadataCache cache = new PatchedBroker.Cache(1);
        assertThat(leader(cache, "leaderless")).contains(Node.noNode());
        assertThat(leader(cache, "deleted")).isEmpty();
    }

    @Test
    void kafkaStillHasTheFault() {
        assertThat(leader(new KRaftMetadataCache(1, () -> KRaftVersion.KRAFT_VERSION_0), "leaderless"))
                .as("Kafka has mended it, so replace MendedBroker by KafkaRaftServer")
                .isEmpty();
    }

    private static Optional<Node> leader(KRaftMetadataCache cache, String topic) {
        Uuid id = Uuid.randomUuid();
        MetadataDelta delta =
                new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
        delta.replay(new TopicRecord().setName("leaderless").setTopicId(id));
        delta.replay(new PartitionRecord()
                .setTopicId(id)
                .setPartitionId(0)
                .setReplicas(List.of(1))
                .setDirectories(List.of(DirectoryId.UNASSIGNED))
                .setLeader(LeaderConstants.NO_LEADER));
        cache.setImage(delta.apply(MetadataProvenance.EMPTY));
        return cache.getPartitionLeaderEndpoint(topic, 0, new ListenerName("CLIENTS"));
    }
}
