package io.weft.expression.function;

import com.google.common.base.Suppliers;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.weft.record.BadValueException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** A regular expression, run by RE2, which does not backtrack. As in PostgreSQL, a dot matches a line break too. */
final class Regex {
    /**
     * RE2/J expands counted repeats in full and follows them by recursion, so a larger pattern could overflow the
     * stack.
     */
    private static final int MOST_STEPS = 3000;

    private static final int MOST_CHARACTERS = 5000;

    private static final java.util.regex.Pattern COUNT =
            java.util.regex.Pattern.compile("\\{(?:\\d{1,9},)?(\\d{1,9}),?}");
    private static final java.util.regex.Pattern PIECE = java.util.regex.Pattern.compile(
            "\\\\Q.*?(?:\\\\E|$)|\\\\[pPx]\\{\\w*+}|\\\\.|\\[\\^?]?(?:\\[:\\^?\\w+:]|\\\\.|[^]])*+]?|" + COUNT + "|.",
            java.util.regex.Pattern.DOTALL);

    private final Pattern exact;
    private final Supplier<Pattern> anyCase;

    Regex(String pattern) {
        requireSmall(pattern);
        try {
            exact = Pattern.compile(pattern, Pattern.DOTALL);
        } catch (PatternSyntaxException cause) {
            throw new BadValueException(
                    BadValueException.quote(pattern) + " is not a regular expression in RE2's syntax ("
                            + cause.getDescription() + ")",
                    cause);
        }
        anyCase = Suppliers.memoize(() -> Pattern.compile(pattern, Pattern.DOTALL | Pattern.CASE_INSENSITIVE));
    }

    /** SIMILAR TO: the wildcards of LIKE, with the alternatives, repeats and classes of a regular expression. */
    static Regex similarTo(String pattern) {
        String translated = PIECE.matcher(pattern)
                .replaceAll(piece -> java.util.regex.Matcher.quoteReplacement(
                        switch (piece.group()) {
                            case "%" -> ".*";
                            case "_" -> ".";
                            case ".", "^", "$" -> "\\" + piece.group();
                            default -> piece.group();
                        }));
        return new Regex("^(?:" + translated + ")$");
    }

    Matcher matcher(String text, String flags) {
        return (flags.lastIndexOf('i') > flags.lastIndexOf('c') ? anyCase.get() : exact).matcher(text);
    }

    /** Moves on to the next match. After an empty one it steps over a whole character, which RE2/J would not. */
    static boolean findNext(Matcher matcher, String text) {
        int end = matcher.end();
        if (matcher.start() < end) {
            return matcher.find(end);
        }
        return end < text.length() && matcher.find(text.offsetByCodePoints(end, 1));
    }

    private static void requireSmall(String pattern) {
        if (pattern.length() > MOST_CHARACTERS) {
            throw new BadValueException("a regular expression may have " + MOST_CHARACTERS + " characters");
        }
        Deque<Long> outer = new ArrayDeque<>();
        long steps = 0;
        long last = 0;
        var pieces = PIECE.matcher(pattern);
        while (pieces.find()) {
            if (pieces.group().equals("(")) {
                outer.push(steps + 1);
                steps = 0;
            } else if (pieces.group().equals(")") && !outer.isEmpty()) {
                last = steps;
                steps += outer.pop();
            } else if (pieces.group(1) != null) {
                steps += last * Long.parseLong(pieces.group(1));
            } else {
                last = pieces.group().startsWith("\\Q") ? pieces.group().length() : 1;
                steps += last;
            }
            if (steps + outer.size() > MOST_STEPS) {
                throw new BadValueException("the pattern " + BadValueException.quote(pattern) + " has more than "
                        + MOST_STEPS + " parts once its repeats are written out");
            }
        }
    }
}
