package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.record.RecordType;
import io.weft.topology.Endpoint;
import org.jspecify.annotations.Nullable;

/** What the planner needs to know of the world outside the topology file. Each call may throw {@link MistakeException}. */
public interface Catalog {
    Source source(String pipe, Endpoint endpoint);

    /** @param key the expression of the Kafka key, if the output has one */
    Target target(Endpoint endpoint, RecordType type, @Nullable Expression key);
}
