package io.weft.expression;

import org.jspecify.annotations.Nullable;

/**
 * A field of the pipe in a slot, or a read of a list, which lies in no slot.
 */
public record FieldUse(int slot, int field, @Nullable ListRead listRead) {
    /** In place of a field: only whether the pipe matched, or how many rows its group has. */
    public static final int PRESENCE = -1;

    private static final int NO_SLOT = -1;

    public FieldUse(int slot, int field) {
        this(slot, field, null);
    }

    static FieldUse of(ListRead read) {
        return new FieldUse(NO_SLOT, PRESENCE, read);
    }
}
