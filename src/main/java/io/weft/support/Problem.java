package io.weft.support;

/** One mistake: where it is, and a message that says what came and what to do. */
public record Problem(Position position, String message) {
    @Override
    public String toString() {
        return position + ": " + message;
    }
}
