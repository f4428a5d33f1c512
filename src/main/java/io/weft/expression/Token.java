package io.weft.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A token of an expression or of a type. White space and comments are not tokens. What stands for one of the {@link HmacKeys} is a string. */
record Token(Shape shape, String text, int offset) {
    private static final Pattern NEXT = Pattern.compile(
            "(?<skip>[\\s\\p{Z}]++|--[^\\r\\n]*+|/\\*.*?\\*/)"
                    + "|(?<STRING>[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|[xX]?'(?:[^']++|'')*+'|<key \\d++>)"
                    + "|(?<QUOTED>\"(?:[^\"]++|\"\")++\")"
                    + "|(?<WORD>[\\p{L}_][\\p{L}\\p{M}\\p{N}_$]*+)"
                    + "|(?<NUMBER>(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?)"
                    + "|(?<SYMBOL><<=|>>=|::|==|&&|\\|\\||<>|!=|<=|>=|/\\*|.)",
            Pattern.DOTALL);

    /** After a name, a dot is never a decimal point, and the next name may start with a digit. */
    private static final Pattern FIELD = Pattern.compile("\\.([\\p{L}\\p{M}\\p{N}_$]++)");

    enum Shape {
        STRING,
        QUOTED,
        WORD,
        NUMBER,
        SYMBOL
    }

    static List<Token> split(String text) {
        List<Token> tokens = new ArrayList<>();
        Matcher next = NEXT.matcher(text);
        Matcher field = FIELD.matcher(text);
        int position = 0;
        boolean afterName = false;
        while (position < text.length()) {
            if (afterName && field.region(position, text.length()).lookingAt()) {
                tokens.add(new Token(Shape.SYMBOL, ".", position));
                tokens.add(new Token(Shape.WORD, field.group(1), position + 1));
                position = field.end();
            } else if (next.region(position, text.length()).lookingAt()) {
                afterName = false;
                for (Shape shape : Shape.values()) {
                    if (next.start(shape.name()) >= 0) {
                        tokens.add(new Token(shape, next.group(), position));
                        afterName = shape == Shape.WORD || shape == Shape.QUOTED;
                    }
                }
                // A comment that is never closed takes up the rest of the text.
                position = next.group().equals("/*") ? text.length() : next.end();
            }
        }
        return tokens;
    }

    boolean is(String word) {
        return text.equalsIgnoreCase(word);
    }

    boolean isName() {
        return shape == Shape.WORD || shape == Shape.QUOTED;
    }

    String upper() {
        return text.toUpperCase(Locale.ROOT);
    }

    Name name() {
        return new Name(
                shape == Shape.QUOTED ? text.substring(1, text.length() - 1).replace("\"\"", "\"") : text, offset);
    }

    int end() {
        return offset + text.length();
    }
}
