package io.weft.record;

import java.util.List;
import java.util.stream.IntStream;

/** The one rule by which names of pipes and fields are found. */
public final class Names {
    private Names() {}

    /**
     * The index of the name, or -1. An exact match wins. Otherwise letter case is ignored, provided that only one
     * candidate then matches.
     */
    public static int indexOf(String name, List<String> candidates) {
        int exact = candidates.indexOf(name);
        if (exact >= 0) {
            return exact;
        }
        int[] alike = IntStream.range(0, candidates.size())
                .filter(index -> candidates.get(index).equalsIgnoreCase(name))
                .toArray();
        return alike.length == 1 ? alike[0] : -1;
    }
}
