package io.weft.runtime.broker;

import java.util.Optional;
import kafka.server.BrokerServer;
import kafka.server.SharedServer;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;

/**
 * Kafka's broker without the fault KAFKA-20734, by which a partition that has no leader passes for a deleted one. The
 * coordinator then ends a transaction without telling that partition, where it stays open for ever. On a single broker
 * every partition is without a leader at each stop and start.
 */
final class PatchedBroker extends BrokerServer {
    PatchedBroker(SharedServer shared) {
        super(shared);
    }

    /** Its lines are a library's, and not Weft's own. */
    @Override
    public String loggerName() {
        return BrokerServer.class.getName();
    }

    /** Scala's setter, which the broker calls once, before any part of it has the cache. */
    @Override
    public void metadataCache_$eq(KRaftMetadataCache faulty) {
        super.metadataCache_$eq(new Cache(config().nodeId()));
    }

    static final class Cache extends KRaftMetadataCache {
        /** The version is that of a quorum whose voters are fixed. */
        Cache(int brokerId) {
            super(brokerId, () -> KRaftVersion.KRAFT_VERSION_0);
        }

        /** At "no node" the coordinator tries again later. */
        @Override
        public Optional<Node> getPartitionLeaderEndpoint(String topic, int partition, ListenerName listener) {
            return super.getPartitionLeaderEndpoint(topic, partition, listener)
                    .or(() -> getLeaderAndIsr(topic, partition).map(exists -> Node.noNode()));
        }
    }
}
