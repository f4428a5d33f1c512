package io.weft.connector;

import io.weft.connector.kafka.Cluster;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** A source that can be a reference. */
public interface ReferenceSource extends Source {
    static ReferenceSource of(ReferencePlan reference) {
        return (ReferenceSource) reference.source();
    }

    /** Fails if something is absent that the reference reads. It is called before the run creates or loads anything. */
    default void require(ReferencePlan reference, Plan plan, Supplier<Cluster> cluster) {}

    /** Returns once the reference can be asked. One that has a local store has loaded it by then. */
    OpenReference open(ReferencePlan reference, ReferenceContext context);

    /** Adds the connector's own lines to {@code weft explain}, each as a label and a text. */
    default void explain(ReferencePlan reference, BiConsumer<String, String> line) {}
}
