package io.weft.failure;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects mistakes, so that users hear of all of them at once. */
public final class Problems {
    private final Set<Problem> found = new LinkedHashSet<>();

    public void add(Position position, String message) {
        found.add(new Problem(position, message));
    }

    /** The step's result, or null once its mistakes are noted. */
    public <T> @Nullable T attempt(Supplier<T> step) {
        try {
            return step.get();
        } catch (MistakeException mistake) {
            found.addAll(mistake.problems());
            return null;
        }
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw new MistakeException(found.stream()
                    .sorted(Comparator.comparingInt(
                            problem -> problem.position().line()))
                    .toList());
        }
    }
}
