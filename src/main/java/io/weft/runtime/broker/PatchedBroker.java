package io.weft.runtime.broker;

import java.util.Optional;
import kafka.server.BrokerServer;
import kafka.server.SharedServer;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;

/**
 * Kafka's broker with a workaround for the bug KAFKA-20734. There, the transaction coordinator takes a partition that
 * has no leader for a deleted one, and ends a transaction without telling it. The transaction then stays open on that
 * partition for ever. On a single broker, every partition is without a leader at each stop and start.
 */
final class PatchedBroker extends BrokerServer {
    PatchedBroker(SharedServer shared) {
        super(shared);
    }

    /** Logs under Kafka's own name, so that the log level for libraries applies. */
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
        /** KRaft version 0 is that of a quorum with fixed voters, as the embedded broker has. */
        Cache(int brokerId) {
            super(brokerId, () -> KRaftVersion.KRAFT_VERSION_0);
        }

        /**
         * Answers "no node" for a partition that exists and has no leader, so that the coordinator tries again later.
         */
        @Override
        public Optional<Node> getPartitionLeaderEndpoint(String topic, int partition, ListenerName listener) {
            return super.getPartitionLeaderEndpoint(topic, partition, listener)
                    .or(() -> getLeaderAndIsr(topic, partition).map(exists -> Node.noNode()));
        }
    }
}
