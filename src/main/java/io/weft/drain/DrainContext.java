package io.weft.drain;

import io.weft.kafka.Cluster;
import io.weft.kafka.TopicInfo;
import io.weft.merge.Destination;
import io.weft.metrics.Ledger;
import io.weft.plan.Plan;

/**
 * What the table outputs of a run share.
 *
 * @param input the topic that holds the records, from which a reject takes its original
 * @param fromTopic whether the input is a user's topic, so that a later run carries on from this one
 */
public record DrainContext(
        Plan plan, Cluster cluster, TopicInfo input, boolean fromTopic, Destination rejects, Ledger ledger) {
    DrainContext on(Cluster other) {
        return new DrainContext(plan, other, input, fromTopic, rejects, ledger);
    }
}
