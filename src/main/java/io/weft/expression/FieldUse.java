package io.weft.expression;

import org.jspecify.annotations.Nullable;

/** Something that an expression reads: a field of the pipe in a slot, or an xref list, which has no slot. */
public record FieldUse(int slot, int field, @Nullable ListRead listRead) {
    /** Used as {@code field} when the expression reads only whether the pipe matched, or how many rows it matched. */
    public static final int PRESENCE = -1;

    private static final int NO_SLOT = -1;

    public FieldUse(int slot, int field) {
        this(slot, field, null);
    }

    static FieldUse of(ListRead read) {
        return new FieldUse(NO_SLOT, PRESENCE, read);
    }
}
