package io.weft.expression;

/** A field of the pipe in a slot. */
public record FieldUse(int slot, int field) {
    /** In place of a field: only whether the pipe matched, or how many rows its group has. */
    public static final int PRESENCE = -1;
}
