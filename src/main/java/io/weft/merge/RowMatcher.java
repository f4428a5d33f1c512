package io.weft.merge;

import io.weft.expression.Expression;
import io.weft.plan.ReferencePlan;
import io.weft.record.Frame;
import io.weft.record.RowCodec;
import io.weft.record.Values;
import io.weft.topology.ReferenceSpec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Picks, from the rows that have a record's key, those that match it, in the order that the reference asks for. */
final class RowMatcher {
    private final ReferencePlan plan;
    private final Comparator<Candidate> order;

    @SuppressWarnings("ArrayRecordComponent") // Lives for one sort.
    private record Candidate(Object[] row, Object[] sortValues) {}

    RowMatcher(ReferencePlan plan) {
        this.plan = plan;
        Comparator<Candidate> comparator = Comparator.comparingInt(unused -> 0);
        for (int i = 0; i < plan.orderBy().size(); i++) {
            int index = i;
            comparator = comparator.thenComparing(
                    candidate -> candidate.sortValues()[index],
                    plan.orderBy().get(i).comparator());
        }
        this.order = comparator.thenComparing(Candidate::row, byContent(plan));
    }

    /** Ties break by what the rows hold and not by how they arrived, so every source and every run agrees. */
    private static Comparator<Object[]> byContent(ReferencePlan plan) {
        Comparator<Object[]> comparator = Comparator.comparingInt(unused -> 0);
        for (int field : new TreeSet<>(plan.stored())) {
            if (!plan.type().field(field).type().kind().isNested()) {
                comparator = comparator.thenComparing(row -> row[field], Comparator.nullsLast(Values::compare));
            }
        }
        return comparator.thenComparing(new RowCodec(plan.type(), plan.stored())::encode, Arrays::compareUnsigned);
    }

    /** @throws BadValueException if {@code where} or {@code orderBy} fails on a row */
    List<Object[]> select(List<Object[]> rows, Frame frame) {
        Expression where = plan.where();
        List<Object[]> matching = where == null || rows.isEmpty()
                ? rows
                : rows.stream()
                        .filter(row -> where.holds(frame.with(plan.slot(), row)))
                        .toList();
        if (plan.orderBy().isEmpty() || matching.isEmpty()) {
            return matching;
        }
        Stream<Candidate> candidates = matching.stream().map(row -> candidate(row, frame));
        Stream<Candidate> chosen = plan.spec().multiple() == ReferenceSpec.Multiple.FIRST
                ? candidates.min(order).stream()
                : candidates.sorted(order);
        return chosen.map(Candidate::row).toList();
    }

    private Candidate candidate(Object[] row, Frame frame) {
        Frame paired = frame.with(plan.slot(), row);
        Object[] values = new Object[plan.orderBy().size()];
        Arrays.setAll(values, i -> plan.orderBy().get(i).expression().evaluate(paired));
        return new Candidate(row, values);
    }
}
