package io.weft.expression;

import io.weft.record.Field;
import io.weft.record.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Suggestions of what to write instead, for the most common errors. */
final class SyntaxHints {
    private static final Map<String, String> FOREIGN = Map.ofEntries(
            Map.entry("::", "Write CAST(value AS type)."),
            Map.entry("==", "Write = to compare."),
            Map.entry("&&", "Write AND."),
            Map.entry("!", "Write NOT."),
            Map.entry("~", "Write REGEXP_LIKE(text, pattern)."),
            Map.entry("^", "Write POWER(base, exponent), or BITXOR(a, b)."),
            Map.entry("&", "Write BITAND(a, b), or || to join text."),
            Map.entry("|", "Write BITOR(a, b), or || to join text."),
            Map.entry("`", "Put a name in \"double quotes\"."),
            Map.entry("'", "This quote is never closed. Inside text, write a quote twice: 'it''s'."),
            Map.entry("\"", "This name is empty or never closed."),
            Map.entry("/*", "This comment is never closed."),
            Map.entry("AT", "For AT TIME ZONE, write TIMEZONE('Europe/Paris', timestamp)."),
            Map.entry("OVER", "There are no window functions. Aggregate over a 'multiple: all' reference."),
            Map.entry("SELECT", "There are no sub-queries. Look rows up with a reference."),
            Map.entry("ANY", "Write ARRAY_CONTAINS(array, value), or value IN (...)."));

    private static final Set<String> NOT_REPEATABLE = Set.of(
            "NOW",
            "CURRENT_DATE",
            "CURRENT_TIME",
            "CURRENT_TIMESTAMP",
            "LOCALTIME",
            "LOCALTIMESTAMP",
            "CLOCK_TIMESTAMP",
            "GETDATE",
            "SYSDATE",
            "RAND",
            "RANDOM",
            "RAND_INTEGER",
            "UUID",
            "GEN_RANDOM_UUID",
            "CURRENT_USER",
            "SESSION_USER",
            "SYSTEM_USER");

    private SyntaxHints() {}

    /** A hint for an operator or keyword from another language. */
    static Optional<String> foreign(String token) {
        return Optional.ofNullable(FOREIGN.get(token.toUpperCase(Locale.ROOT)));
    }

    static Optional<String> notRepeatable(String name) {
        return NOT_REPEATABLE.contains(name.toUpperCase(Locale.ROOT))
                ? Optional.of(
                        "Nothing reads the clock, a random source or the host, so that a record gives the same result when it is processed again. _record.timestamp is the record's own time.")
                : Optional.empty();
    }

    /** A hint for an expression that looks like a string literal without its quotes. */
    static String meantAsText(String text) {
        return "If it is meant as text, write \"'" + text.strip().replace("'", "''")
                + "'\": YAML takes off the outer quotes, and SQL needs its own.";
    }

    /** A hint for an operand that is text where a number or a date is needed. */
    static String declare(Expression text) {
        return declare(text, "DECIMAL");
    }

    static String declare(Expression text, String type) {
        return undeclared(text)
                .map(name -> "The column '" + name
                        + "' is text because its type is not declared. Declare it under 'types', as in types: {" + name
                        + ": " + type + "}, or use CAST.")
                .orElse(
                        text instanceof Constant
                                ? "Write a number without quotes, or CAST the other side AS VARCHAR."
                                : "Convert the text with CAST, as in CAST(... AS " + type
                                        + "), or give the field its type under 'types'.");
    }

    /** The type to suggest for text that is compared with these: theirs, unless they are numbers or text too. */
    static String likelyType(List<Operand> compared, String forNumbers) {
        return compared.stream()
                .map(Operand::type)
                .filter(type -> type.kind() != Kind.VARCHAR
                        && !type.kind().isNumber()
                        && !type.kind().isNested())
                .map(Object::toString)
                .findFirst()
                .orElse(forNumbers);
    }

    /** If the expression passes through a column whose type was not declared, the name of that column. */
    static Optional<String> undeclared(Expression expression) {
        if (expression.trait() != Field.Trait.UNDECLARED) {
            return Optional.empty();
        } else if (expression instanceof FieldRead read) {
            return Optional.of(read.field().name());
        } else if (expression instanceof NestedRead read) {
            return Optional.of(read.field().name());
        }
        return expression instanceof Composite composite
                ? composite.operands().stream()
                        .flatMap(operand -> undeclared(operand).stream())
                        .findFirst()
                : Optional.empty();
    }
}
