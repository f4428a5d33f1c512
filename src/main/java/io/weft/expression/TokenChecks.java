package io.weft.expression;

import io.weft.expression.Token.Shape;
import io.weft.record.BadValueException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the errors that show in the tokens, before parsing. Some of them would parse, and give a value that the user
 * did not mean.
 */
final class TokenChecks {
    private static final int MOST_NESTING = 64;

    /** The time that Calcite's parser takes grows with the square of the number of operators. */
    private static final int MOST_OPERATORS = 2000;

    private static final int LONGEST_PROSE = 200;
    private static final Set<String> OPERATORS =
            Set.of("+ - * / % || . [ = <> != < <= > >= <<= >>= AND OR NOT IS IN LIKE ILIKE SIMILAR".split(" "));
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d(?!\\d)");
    private static final Pattern CODE = Pattern.compile("\\s*0\\d+\\s*");
    private static final Pattern PROSE = Pattern.compile("[^'\"()\\[\\]=<>|]*");

    private TokenChecks() {}

    static void check(String text, List<Token> tokens) {
        if (tokens.isEmpty()) {
            throw new ExpressionException(
                    0, "The expression is empty. For empty text write \"''\", and for no value NULL.");
        } else if (CODE.matcher(text).matches()) {
            throw new ExpressionException(
                    0,
                    "As a number, " + text.strip() + " would lose its leading zeros. " + SyntaxHints.meantAsText(text));
        }
        int depth = 0;
        int operators = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if ((i > 0 && tokens.get(i - 1).is("."))
                    || (token.isName()
                            && i + 1 < tokens.size()
                            && tokens.get(i + 1).is("."))) {
                continue;
            }
            checkToken(text, token);
            // The sign of a number in a list does not slow the parser, so it is not counted.
            if (OPERATORS.contains(token.upper())
                    && !(i > 0 && tokens.get(i - 1).is(","))
                    && ++operators > MOST_OPERATORS) {
                throw new ExpressionException(
                        token.offset(),
                        "An expression may have " + MOST_OPERATORS
                                + " operators and dots. Use IN (...), or keep long lists in a reference.");
            }
            depth += token.is("(") || token.is("[") || token.is("CASE") ? 1 : 0;
            depth -= token.is(")") || token.is("]") || token.is("END") ? 1 : 0;
            if (depth > MOST_NESTING) {
                throw new ExpressionException(
                        token.offset(), "Brackets and CASE may be nested " + MOST_NESTING + " deep, and no more.");
            }
        }
    }

    /** Whether the text has no operator or bracket, and so may be a string literal whose quotes are missing. */
    static boolean isProse(String text) {
        return text.length() <= LONGEST_PROSE
                && PROSE.matcher(text).matches()
                && !text.matches("(?s).*\\w\\.[\\p{L}_].*\\s.*");
    }

    private static void checkToken(String text, Token token) {
        Matcher date = DATE.matcher(text).region(token.offset(), text.length());
        if (token.shape() == Shape.NUMBER && date.lookingAt()) {
            throw new ExpressionException(
                    token.offset(),
                    "Without quotes, " + date.group() + " is a subtraction. Write DATE '" + date.group() + "'."
                            + (isProse(text) ? " " + SyntaxHints.meantAsText(text) : ""));
        }
        if (token.shape() == Shape.SYMBOL || token.is("SELECT") || token.is("OVER") || token.is("ANY")) {
            SyntaxHints.foreign(token.text()).ifPresent(hint -> {
                throw new ExpressionException(
                        token.offset(),
                        BadValueException.quote(token.text()) + " cannot be used here. "
                                + (isProse(text) ? hint + " " + SyntaxHints.meantAsText(text) : hint));
            });
        }
    }
}
