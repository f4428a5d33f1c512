package io.weft.support;

import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects mistakes, so that users hear of all of them at once. */
public final class Problems {
    private final Set<Problem> found = new LinkedHashSet<>();
    private final Set<String> silenced = new HashSet<>();

    public void add(Position position, String message) {
        if (silenced.stream().noneMatch(message::contains)) {
            found.add(new Problem(position, message));
        }
    }

    /**
     * Ignores later problems that contain this text, because they are only consequences of one that is already noted.
     */
    public void silence(String text) {
        silenced.add(text);
    }

    /** Returns the step's result. If the step finds mistakes, this notes them and returns null. */
    public <T> @Nullable T attempt(Supplier<T> step) {
        try {
            return step.get();
        } catch (ConfigException mistake) {
            mistake.problems().forEach(problem -> add(problem.position(), problem.message()));
            return null;
        }
    }

    public int count() {
        return found.size();
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw toException();
        }
    }

    public ConfigException toException() {
        return new ConfigException(found.stream()
                .sorted(Comparator.comparingInt(problem -> problem.position().line()))
                .toList());
    }
}
