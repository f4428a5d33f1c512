package io.weft.support;

import org.jspecify.annotations.Nullable;

/** A failure whose message alone tells the user what happened and what to do. The exit code is 1. */
public final class RunFailedException extends RuntimeException {
    public RunFailedException(String message) {
        super(message);
    }

    public RunFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
