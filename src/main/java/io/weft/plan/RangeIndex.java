package io.weft.plan;

import static java.util.Objects.requireNonNull;

import io.weft.expression.Call;
import io.weft.expression.Expression;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.record.Kind;
import io.weft.reference.LookupRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The bounds of a reference's {@code where}, or its {@code asOf}, by which its store keeps each key's rows in order. The
 * store then gives only the rows within a record's limits. The merge still tests each of them.
 *
 * @param first what the rows are ordered by
 * @param second a bound from the other side, which makes each row a range
 * @param nearestOnly whether only the row nearest to the first limit is wanted
 */
public record RangeIndex(RangeBound first, @Nullable RangeBound second, boolean nearestOnly) {
    /**
     * Nothing if the source has no such index, or an index would not help: all rows on one side of a limit are found as
     * quickly among the key's cached rows.
     */
    static Optional<RangeIndex> of(ReferencePlan reference) {
        if (!reference.source().hasRowStore()) {
            return Optional.empty();
        } else if (reference.asOf() != null) {
            return Optional.of(new RangeIndex(reference.asOf().bound(), null, true));
        }
        List<RangeBound> bounds = Stream.ofNullable(reference.where())
                .flatMap(where -> where.conjuncts().stream())
                .filter(part -> !part.readsOnly(reference.slot()))
                .flatMap(part -> RangeBound.of(part, reference.slot()))
                .filter(bound -> !bound.value().uses().isEmpty()
                        && ListUse.reads(Stream.of(bound.value())).isEmpty())
                .toList();
        Optional<RangeBound> nearest = bounds.stream()
                .filter(bound -> reference.takesFirst()
                        && isOrderedTowards(reference.orderBy().get(0), bound))
                .findFirst();
        return nearest.or(
                        () -> bounds.stream().filter(bound -> bound.sign() > 0).findFirst())
                .map(first -> new RangeIndex(first, opposite(first, bounds), nearest.isPresent()))
                .filter(index -> index.nearestOnly() || index.second() != null);
    }

    /** Of several, the one with the same limit, as the two ends of one range have. */
    private static @Nullable RangeBound opposite(RangeBound first, List<RangeBound> bounds) {
        return bounds.stream()
                .filter(bound -> bound.sign() != first.sign())
                .min(Comparator.comparing(
                        bound -> !bound.limit().identity().equals(first.limit().identity())))
                .orElse(null);
    }

    /** Whether the row that comes first in this order is the one nearest to the limit. */
    private static boolean isOrderedTowards(Ordering ordering, RangeBound bound) {
        Expression value = bound.value();
        // A comparison widens its narrower side, which keeps the order.
        if (value instanceof Call cast
                && cast.name().startsWith("CAST")
                && keepsOrder(cast.operands().get(0).type().kind(), cast.type().kind())) {
            value = cast.operands().get(0);
        }
        return ordering.descending() == (bound.sign() > 0)
                && ordering.expression().identity().equals(value.identity());
    }

    private static boolean keepsOrder(Kind from, Kind to) {
        return (from.isNumber() && to.isNumber()) || (isPointInTime(from) && isPointInTime(to));
    }

    public static boolean isPointInTime(Kind kind) {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    }

    public Stream<RangeBound> bounds() {
        return Stream.concat(Stream.of(first), Stream.ofNullable(second));
    }

    /** What a lookup carries beside its key: the record's limits and, where the store picks the nearest row, a test of a row. */
    public List<Function<Frame, @Nullable Object>> arguments(ReferencePlan reference) {
        List<Function<Frame, @Nullable Object>> arguments = new ArrayList<>();
        bounds().forEach(bound -> arguments.add(record -> limit(bound, record)));
        if (nearestOnly && reference.asOf() == null) {
            arguments.add(record ->
                    (Predicate<Object[]>) row -> reference.mayHold(requireNonNull(reference.where()), record, row));
        }
        return arguments;
    }

    /** An earlier part of the condition may guard a limit that fails. If none does, the merge fails on the rows in the same way. */
    private static @Nullable Object limit(RangeBound bound, Frame record) {
        try {
            return bound.limit().evaluate(record);
        } catch (BadValueException failure) {
            return LookupRequest.NO_LIMIT;
        }
    }
}
