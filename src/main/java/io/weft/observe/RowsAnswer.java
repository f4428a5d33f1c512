package io.weft.observe;

/** What a running topology knows of one key of a reference. */
public sealed interface RowsAnswer {
    /** @param json an array of objects, which is empty if no row has the key */
    record Rows(String json) implements RowsAnswer {}

    record Refused(Reason reason, String message) implements RowsAnswer {}

    enum Reason {
        NO_SUCH_REFERENCE,
        BAD_KEY,
        TOO_MANY_ROWS,
        UNREADABLE,
        /** The reference is partitioned, and this instance does not hold the key. */
        ELSEWHERE,
        NOT_NOW
    }
}
