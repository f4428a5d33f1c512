package io.weft.support;

import org.jspecify.annotations.Nullable;

/** Something that Weft depends on does not answer just now. The same call may succeed later. */
public final class OutageException extends RuntimeException {
    /**
     * @param awaited what is unavailable, such as "the schema registry at https://host"; it must not include a secret
     */
    public OutageException(String awaited, @Nullable Throwable cause) {
        super(awaited, cause);
    }
}
