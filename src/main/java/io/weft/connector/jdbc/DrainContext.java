package io.weft.connector.jdbc;

import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.TopicInfo;
import io.weft.merge.Destination;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.Plan;

/**
 * What the table outputs of a run share.
 *
 * @param input the topic that holds the records, from which a reject takes its original
 *
 */
public record DrainContext(
        Plan plan, Cluster cluster, TopicInfo input, Destination rejects, CommittedCounts committedCounts) {

    DrainContext on(Cluster other) {
        return new DrainContext(plan, other, input, rejects, committedCounts);
    }
}
