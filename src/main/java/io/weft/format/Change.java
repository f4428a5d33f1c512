package io.weft.format;

import org.jspecify.annotations.Nullable;

/**
 * What a message says. Without an envelope, it is always a row.
 *
 * @param values a new row; of a delete, what the event tells of the old one
 * @param operation the envelope's own name for the change
 * @param before the row before the change, if the event has it
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are arrays, and changes are never compared.
public record Change(
        Action action, Object[] values, @Nullable String operation, Object @Nullable [] before) {
    /** Stands in {@link #values} for a value that did not change and that the event leaves out. */
    public static final Object UNAVAILABLE = new Object();

    public enum Action {
        ROW,
        /** A row with at least one {@link #UNAVAILABLE} value. */
        PARTIAL_ROW,
        DELETE,
        TRUNCATE,
        /** An event that says nothing about rows. */
        NONE
    }

    public static Change row(Object[] values) {
        return new Change(Action.ROW, values, null, null);
    }
}
