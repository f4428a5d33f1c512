package io.weft.merge.count;

import java.util.Locale;

/** The {@code reason} of a reject. */
public enum RejectReason {
    UNREADABLE,
    MISSING,
    MULTIPLE,
    EXPRESSION,
    OUTPUT;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
