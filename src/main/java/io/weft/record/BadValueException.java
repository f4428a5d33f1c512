package io.weft.record;

import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A fault of one record: it cannot be read, an expression fails on it, or it does not fit an output. The record
 * becomes a reject and the run goes on, so this may be thrown millions of times and has no stack trace.
 */
public final class BadValueException extends RuntimeException {
    private static final int LONGEST_QUOTE = 80;

    public BadValueException(String message) {
        this(message, null);
    }

    public BadValueException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }

    /** The same fault, with the place where it happened in front of its message. */
    public BadValueException within(String place) {
        return new BadValueException(place + ": " + getMessage(), getCause());
    }

    /** A user's value, shortened and quoted for a message. */
    public static String quote(String value) {
        return "'" + StringUtils.abbreviate(value, LONGEST_QUOTE) + "'";
    }
}
