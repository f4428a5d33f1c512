package io.weft.reference.list;

/** Which way a list is read. */
public enum Direction {
    /** From an old id to its one new id. */
    FORWARD,
    /** From a new id to all its old ones. */
    BACK
}
