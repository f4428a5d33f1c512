package io.weft.topology.yaml;

import io.weft.support.Problems;
import io.weft.support.SecretWords;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces {@code ${VAR}} and {@code ${VAR:-default}} in scalars. It runs after parsing, so a variable's value is never
 * read as YAML.
 */
public final class Environment {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\$\\{)|\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

    private final Function<String, @Nullable String> variables;
    private final Problems problems;

    public Environment(Function<String, @Nullable String> variables, Problems problems) {
        this.variables = variables;
        this.problems = problems;
    }

    public Node fill(Node node) {
        return fill(node, false);
    }

    private Node fill(Node node, boolean secret) {
        if (node instanceof Node.Sequence sequence) {
            return new Node.Sequence(
                    sequence.items().stream().map(item -> fill(item, secret)).toList(), node.position());
        } else if (node instanceof Node.Mapping mapping) {
            return new Node.Mapping(
                    mapping.entries().stream()
                            .map(entry -> entry.withValue(
                                    fill(entry.value(), entry.mayBeSecret() || SecretWords.occurIn(entry.name()))))
                            .toList(),
                    node.position());
        }
        Node.Scalar scalar = (Node.Scalar) node;
        String filled = PLACEHOLDER
                .matcher(scalar.text())
                .replaceAll(match -> Matcher.quoteReplacement(valueOf(match, scalar, secret)));
        return new Node.Scalar(filled, scalar.position(), scalar.written(), scalar.plain());
    }

    private String valueOf(MatchResult match, Node.Scalar scalar, boolean secret) {
        if (match.group(1) != null) {
            return match.group(1);
        }
        String name = match.group(2);
        String fallback = match.group(3);
        String value = variables.apply(name);
        if (fallback != null && (value == null || value.isEmpty())) {
            return fallback;
        } else if (value == null) {
            boolean hidden = (secret || SecretWords.occurIn(scalar.text())) && !standsAlone(match, scalar.text());
            problems.add(
                    scalar.positionAt(match.start()),
                    hidden
                            ? "The environment variable that is named here is not set. If ${ is part of a password, write it as $${."
                            : "The environment variable " + name + " is not set. Set it, or give a default: ${" + name
                                    + ":-value}.");
            problems.silence(match.group());
            return match.group();
        }
        return value;
    }

    /** A placeholder amid other characters may be no placeholder at all, but part of a password. */
    private static boolean standsAlone(MatchResult match, String text) {
        return (match.start() == 0 || "=\"':/@} ".indexOf(text.charAt(match.start() - 1)) >= 0)
                && (match.end() == text.length() || "\"'&;@:/?$ ".indexOf(text.charAt(match.end())) >= 0);
    }
}
