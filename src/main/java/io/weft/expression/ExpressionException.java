package io.weft.expression;

/** A mistake in the text of an expression. The message says what came and what to write. */
public final class ExpressionException extends RuntimeException {
    private final int offset;

    public ExpressionException(int offset, String message) {
        super(message);
        this.offset = offset;
    }

    /** Where in the text, in chars from 0. */
    public int offset() {
        return offset;
    }
}
