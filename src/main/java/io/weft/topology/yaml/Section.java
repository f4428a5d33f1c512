package io.weft.topology.yaml;

import io.weft.support.Position;
import io.weft.support.Problems;
import io.weft.support.Suggestions;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A mapping that is read as settings. A wrong setting is added to the problems and treated as absent, so that one pass
 * finds every mistake. Each key that the caller asks for becomes a known key, and {@link #finish} reports the others.
 */
public final class Section {
    private final String title;
    private final Position position;
    private final Problems problems;
    private final Map<String, Node.Entry> entries = new LinkedHashMap<>();
    private final Set<String> known = new LinkedHashSet<>();

    public Section(Node.Entry entry, Problems problems) {
        this.title = entry.name();
        this.position = entry.position();
        this.problems = problems;
        if (!(entry.value() instanceof Node.Mapping mapping)) {
            problems.add(position, "'" + title + "' needs keys under it, each as 'key: value'.");
            return;
        }
        for (Node.Entry child : mapping.entries()) {
            if (child.value() instanceof Node.Scalar scalar && scalar.isAbsent()) {
                problems.add(
                        child.position(),
                        StringUtils.capitalize(child.quoted())
                                + " has no value. Give it one. Between { }, a comma ends a"
                                + " value, so put quotes around one that has a comma, as in \"DECIMAL(10,2)\".");
            } else {
                entries.put(child.name(), child);
            }
        }
    }

    public String title() {
        return title;
    }

    public Position position() {
        return position;
    }

    public Problems problems() {
        return problems;
    }

    public Optional<Node.Entry> entry(String key) {
        known.add(key);
        return Optional.ofNullable(entries.get(key));
    }

    /** Every entry, for a mapping whose keys are the user's own names. */
    public List<Node.Entry> entries() {
        return List.copyOf(entries.values());
    }

    public boolean has(String key) {
        return entry(key).isPresent();
    }

    public Optional<Section> section(String key) {
        return entry(key).map(entry -> new Section(entry, problems));
    }

    public Optional<Node.Scalar> scalar(String key) {
        return entry(key).flatMap(entry -> scalar(key, entry.value()));
    }

    public Optional<Node.Scalar> scalar(String key, Node node) {
        if (node instanceof Node.Scalar scalar) {
            return Optional.of(scalar);
        }
        problems.add(
                node.position(), "'" + key + "' takes a single value. If this is one, put double quotes around it.");
        return Optional.empty();
    }

    public Optional<String> text(String key) {
        return scalar(key).map(Node.Scalar::text);
    }

    /** A list of scalars; a single one counts as a list of one. */
    public List<Node.Scalar> list(String key) {
        return entry(key).stream()
                .flatMap(entry ->
                        entry.value() instanceof Node.Sequence list ? list.items().stream() : Stream.of(entry.value()))
                .flatMap(item -> scalar(key, item).stream())
                .toList();
    }

    public <T> Optional<T> value(String key, Setting<T> setting) {
        return scalar(key).flatMap(scalar -> value(key, scalar, setting));
    }

    /** Like {@link #value}, for each item of a {@link #list}. */
    public <T> List<T> values(String key, Setting<T> setting) {
        return list(key).stream()
                .flatMap(scalar -> value(key, scalar, setting).stream())
                .toList();
    }

    private <T> Optional<T> value(String key, Node.Scalar scalar, Setting<T> setting) {
        Optional<T> value = setting.read().apply(scalar.text());
        if (value.isEmpty()) {
            problems.add(
                    scalar.position(),
                    "'" + key + "' is '" + scalar.text() + "', but must be " + setting.expected() + ".");
        }
        return value;
    }

    /** Reports a missing key, unless it is there misspelled, which {@link #finish} reports instead. */
    public void require(String key, String example) {
        boolean misspelled = entries.keySet().stream()
                .anyMatch(other -> !known.contains(other)
                        && Suggestions.nearest(other, List.of(key)).isPresent());
        if (!has(key) && !misspelled) {
            problems.add(position, "'" + title + "' needs '" + key + "', as in " + key + ": " + example);
        }
    }

    /**
     * Reports a key that is not allowed here, if it is present. If it is absent, it is no longer suggested for
     * misspelled keys.
     */
    public void refuse(String key, String reason) {
        entry(key)
                .ifPresentOrElse(
                        entry -> problems.add(entry.position(), "'" + key + "' " + reason), () -> known.remove(key));
    }

    public void finish() {
        for (Node.Entry entry : entries.values()) {
            if (!known.contains(entry.name())) {
                problems.add(
                        entry.position(),
                        "'" + title + "' has no setting " + (entry.mayBeSecret() ? "like " : "") + entry.quoted() + ". "
                                + Suggestions.hint(entry.name(), known));
            }
        }
    }
}
