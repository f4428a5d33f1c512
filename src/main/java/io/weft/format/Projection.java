package io.weft.format;

import io.weft.record.RecordType;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The fields to decode. The others are skipped, and stay null in the row.
 *
 * @param verbatim those of {@code used} that a decoder may hand over as {@link Verbatim}
 */
public record Projection(Set<Integer> used, Set<Integer> verbatim) {
    public static Projection of(Set<Integer> used) {
        return new Projection(used, Set.of());
    }

    public static Projection all(RecordType type) {
        return of(IntStream.range(0, type.size()).boxed().collect(Collectors.toSet()));
    }
}
