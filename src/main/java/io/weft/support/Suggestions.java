package io.weft.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** The part of an "unknown name" message that says what to write instead. */
public final class Suggestions {
    private static final int MOST_LISTED = 50;

    private Suggestions() {}

    /** A sentence that names the near candidate if there is one, and else lists the candidates. */
    public static String hint(String unknown, Collection<String> candidates) {
        return nearest(unknown, candidates)
                .map(name -> "Did you mean '" + name + "'?")
                .orElseGet(() -> list(candidates));
    }

    public static Optional<String> nearest(String unknown, Collection<String> candidates) {
        int tolerated = Math.max(1, unknown.length() / 3);
        return candidates.stream()
                .filter(candidate -> Math.abs(candidate.length() - unknown.length()) <= tolerated)
                .filter(candidate -> distance(unknown, candidate) <= tolerated)
                .min(Comparator.comparingInt(candidate -> distance(unknown, candidate)));
    }

    private static int distance(String left, String right) {
        return new DamerauLevenshteinDistance().apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
    }

    private static String list(Collection<String> candidates) {
        if (candidates.isEmpty()) {
            return "There is none to choose from.";
        }
        String listed = candidates.stream().limit(MOST_LISTED).collect(Collectors.joining(", "));
        return "Choose from: " + listed + (candidates.size() > MOST_LISTED ? ", ..." : ".");
    }
}
