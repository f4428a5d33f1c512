package io.weft.connector.unnest;

import static java.util.Objects.requireNonNull;

import io.weft.expression.Expression;
import io.weft.plan.ReferencePlan;
import io.weft.record.Frame;
import io.weft.reference.Budget;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers each request with the rows of the array that the request itself carries. */
final class UnnestReference implements Reference {
    private final UnnestSource source;
    private final Expression array;

    /** It equals only itself, so the merge spends no time on each element when it looks for equal requests. */
    private static final class Elements {
        private final Collection<?> all;

        Elements(Collection<?> all) {
            this.all = all;
        }
    }

    UnnestReference(UnnestSource source, ReferencePlan plan) {
        this.source = source;
        this.array = requireNonNull(plan.array());
    }

    @Override
    public List<Function<Frame, @Nullable Object>> arguments() {
        return List.of(this::elements);
    }

    private @Nullable Elements elements(Frame frame) {
        Object value = array.evaluate(frame);
        if (value instanceof Map<?, ?> map) {
            // A map may decode its values as they are read. The copy makes a bad one fail here, for its own record.
            return new Elements(new LinkedHashMap<>(map).entrySet());
        }
        return value == null ? null : new Elements((List<?>) value);
    }

    @Override
    public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<LookupResult> results = new ArrayList<>(requests.size());
        for (LookupRequest request : requests) {
            if (request.arguments().get(0) instanceof Elements elements) {
                budget.spend(elements.all.size());
                results.add(LookupResult.of(source.rows(elements.all)));
            } else {
                results.add(LookupResult.MISS);
            }
        }
        return results;
    }
}
