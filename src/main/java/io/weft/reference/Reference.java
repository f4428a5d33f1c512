package io.weft.reference;

import io.weft.record.Frame;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows by join key. Several workers call it at once. */
public interface Reference {
    /**
     * The result of each request, in the order of the requests.
     *
     * @param requests distinct, and at most {@code workerSize} of them
     * @param budget to be spent for each row as it is read
     */
    List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget);

    /** What the source needs to know of a record besides its join key. The merge evaluates these for each request. */
    default List<Function<Frame, @Nullable Object>> arguments() {
        return List.of();
    }

    /**
     * Looks up one key for the HTTP API, with no side effect: a sequence assigns no number. Empty if another instance
     * holds the key's shard.
     */
    default Optional<LookupResult> peek(JoinKey key, Budget budget) {
        return Optional.of(lookUp(List.of(key), budget).get(0));
    }
}
