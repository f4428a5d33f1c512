package io.weft.merge.group;

import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/**
 * What some records add to one group.
 *
 * @param state a value for each cell
 * @param items the values of DISTINCT aggregates, which are in no cell yet: each is its measure's index in two bytes,
 *     and the value as {@link OrderedBytes}
 */
@SuppressWarnings("ArrayRecordComponent") // Parts are combined, never compared.
public record PartialAggregate(Object[] state, Set<byte[]> items) {
    public static PartialAggregate empty(int cells) {
        return new PartialAggregate(new Object[cells], new TreeSet<>(Arrays::compareUnsigned));
    }
}
