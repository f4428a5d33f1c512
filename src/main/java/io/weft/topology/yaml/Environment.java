package io.weft.topology.yaml;

import io.weft.support.Problems;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills {@code ${VAR}} and {@code ${VAR:-default}} into scalars. It runs after parsing, so a value is never YAML. */
public final class Environment {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\$\\{)|\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

    private final Function<String, @Nullable String> variables;
    private final Problems problems;

    public Environment(Function<String, @Nullable String> variables, Problems problems) {
        this.variables = variables;
        this.problems = problems;
    }

    public Node fill(Node node) {
        if (node instanceof Node.Sequence sequence) {
            return new Node.Sequence(sequence.items().stream().map(this::fill).toList(), node.position());
        } else if (node instanceof Node.Mapping mapping) {
            return new Node.Mapping(
                    mapping.entries().stream()
                            .map(entry -> new Node.Entry(entry.name(), entry.position(), fill(entry.value())))
                            .toList(),
                    node.position());
        }
        Node.Scalar scalar = (Node.Scalar) node;
        String filled = PLACEHOLDER
                .matcher(scalar.text())
                .replaceAll(match -> Matcher.quoteReplacement(valueOf(match, scalar)));
        return new Node.Scalar(filled, scalar.position(), scalar.written(), scalar.plain());
    }

    private String valueOf(MatchResult match, Node.Scalar scalar) {
        if (match.group(1) != null) {
            return match.group(1);
        }
        String name = match.group(2);
        String fallback = match.group(3);
        String value = variables.apply(name);
        if (fallback != null && (value == null || value.isEmpty())) {
            return fallback;
        } else if (value == null) {
            problems.add(
                    scalar.positionAt(match.start()),
                    "The environment variable " + name + " is not set. Set it, or give a default: ${" + name
                            + ":-value}.");
            problems.silence(match.group());
            return match.group();
        }
        return value;
    }
}
