package io.weft.reference;

import java.util.List;

/** Rows by grouping key. Several workers call it at once. */
public interface Reference {
    /**
     * The rows of each key, in the order of the keys. Rows are never changed afterwards, so they may be shared.
     *
     * @param keys distinct, and at most {@code workerSize} of them
     * @param budget to be spent for each row as it is read
     */
    List<List<Object[]>> lookUp(List<GroupKey> keys, Budget budget);
}
