package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.support.Position;
import io.weft.topology.Endpoint;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the planner needs to know of the world outside the topology file. Each call may throw {@link ConfigException}. */
public interface Catalog {
    /** A field that {@code match} names, with the type of the expression that it must equal. */
    record MatchedField(Field field, Position position) {}

    /** @param matched for a reference, its join keys and then its array, from which a source with no fields of its own may take them */
    Source source(String pipe, Endpoint endpoint, Supplier<List<MatchedField>> matched);

    /** @param key the expression that goes with each row, such as the Kafka key, if the output has one */
    Target target(Endpoint endpoint, RecordType type, @Nullable Expression key);
}
