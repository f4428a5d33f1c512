package io.weft.plan;

import io.weft.expression.Aggregate;
import io.weft.expression.Expression;
import io.weft.record.RecordType;
import io.weft.topology.GroupSpec;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How an output's records become groups. These expressions read a record. The output's own fields and key read a group:
 * a frame whose one row has the keys, and then the aggregates' results.
 *
 * @param keyType the keys, named for people
 * @param aggregates in an order that depends only on what they are
 * @param signature equal for two groupings only if each can carry on from the other's totals
 */
public record Grouping(
        GroupSpec spec,
        @Nullable Expression where,
        List<Expression> keys,
        RecordType keyType,
        List<Aggregate> aggregates,
        String signature) {

    Stream<Expression> expressions() {
        return Stream.of(Stream.ofNullable(where), keys.stream(), aggregates.stream())
                .flatMap(Function.identity());
    }
}
