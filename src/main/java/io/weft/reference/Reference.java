package io.weft.reference;

import java.util.List;
import java.util.Optional;

/** Rows by grouping key. Several workers call it at once. */
public interface Reference {
    /**
     * The rows of each key, in the order of the keys. Rows are never changed afterwards, so they may be shared.
     *
     * @param keys distinct, and at most {@code workerSize} of them
     * @param budget to be spent for each row as it is read
     */
    List<List<Object[]>> lookUp(List<JoinKey> keys, Budget budget);

    /** The rows of one key, for someone who only looks: nothing changes. Empty if the key is another instance's to hold. */
    default Optional<List<Object[]>> peek(JoinKey key, Budget budget) {
        return Optional.of(lookUp(List.of(key), budget).get(0));
    }
}
