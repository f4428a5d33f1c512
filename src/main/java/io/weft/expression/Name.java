package io.weft.expression;

/** A name without its quotes, and its position in the expression's text. */
record Name(String text, int offset) {
    /** The name as it must be written in an expression. */
    static String spell(String name) {
        return name.matches("[\\p{L}_][\\p{L}\\p{N}_]*") ? name : quote(name);
    }

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
