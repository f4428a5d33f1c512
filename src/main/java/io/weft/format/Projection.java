package io.weft.format;

import io.weft.record.RecordType;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The fields to decode. The others are skipped, and stay null in the row.
 *
 * @param verbatim those of {@code used} that a decoder may hand over as {@link Verbatim}
 * @param readsBefore whether the topology reads the old row of a change event. If not, an old value that does not fit is
 *     null, so that the event which corrects or deletes an unreadable row is itself readable.
 */
public record Projection(Set<Integer> used, Set<Integer> verbatim, boolean readsBefore) {
    public Projection(Set<Integer> used, Set<Integer> verbatim) {
        this(used, verbatim, false);
    }

    /** Every field, of both rows of a change event. */
    public static Projection withBefore(RecordType type) {
        return new Projection(all(type).used(), Set.of(), true);
    }

    public static Projection of(Set<Integer> used) {
        return new Projection(used, Set.of());
    }

    public static Projection all(RecordType type) {
        return of(IntStream.range(0, type.size()).boxed().collect(Collectors.toSet()));
    }
}
