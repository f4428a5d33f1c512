package io.weft.merge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.common.primitives.ImmutableIntArray;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys that a batch asks of one reference: every asking in order, and each distinct key once. */
final class Probes {
    private static final int NO_KEY = -1;

    private final Map<LookupRequest, Integer> indexes;
    private final List<LookupRequest> distinct = new ArrayList<>();
    private final ImmutableIntArray.Builder asking;
    private int size;
    private ImmutableIntArray asked = ImmutableIntArray.of();
    private List<LookupResult> found = List.of();

    Probes(int expected) {
        indexes = Maps.newHashMapWithExpectedSize(expected);
        asking = ImmutableIntArray.builder(expected);
    }

    int size() {
        return size;
    }

    /** @param request null if a part of its key is null */
    void ask(@Nullable LookupRequest request) {
        int index = request == null
                ? NO_KEY
                : requireNonNullElse(indexes.putIfAbsent(request, distinct.size()), distinct.size());
        if (index == distinct.size()) {
            distinct.add(request);
        }
        asking.add(index);
        size++;
    }

    void lookUp(Workers workers, Budget budget) {
        asked = asking.build();
        found = workers.lookUp(distinct, budget);
    }

    /** As {@link #lookUp}, but a sequence assigns no number. */
    void peek(Workers workers, Budget budget) {
        asked = asking.build();
        found = workers.peekAll(distinct, budget);
    }

    /** As {@link #lookUp}, but with no lookup where the earlier round had every key. */
    void lookUpAgain(Probes earlier, Workers workers, Budget budget) {
        if (distinct.stream().allMatch(earlier.indexes::containsKey)) {
            asked = asking.build();
            found = distinct.stream()
                    .map(key -> earlier.found.get(requireNonNull(earlier.indexes.get(key))))
                    .toList();
        } else {
            lookUp(workers, budget);
        }
    }

    @Nullable
    JoinKey key(int probe) {
        return asked.get(probe) == NO_KEY
                ? null
                : distinct.get(asked.get(probe)).key();
    }

    LookupResult result(int probe) {
        return asked.get(probe) == NO_KEY ? LookupResult.MISS : found.get(asked.get(probe));
    }

    String describe(int probe) {
        return asked.get(probe) == NO_KEY ? "a null key" : "the key " + key(probe);
    }
}
