package io.weft.expression;

/** An error in the text of an expression. The message says what was found and what to write instead. */
public final class ExpressionException extends RuntimeException {
    private final int offset;

    public ExpressionException(int offset, String message) {
        super(message);
        this.offset = offset;
    }

    /** The position of the error in the expression's text, in chars from 0. */
    public int offset() {
        return offset;
    }
}
