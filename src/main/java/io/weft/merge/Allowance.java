package io.weft.merge;

import io.weft.reference.Budget;

/**
 * The memory that one round of merging may take.
 *
 * @param rows reference rows read
 * @param pairs pairs and group members made, beyond one for each lookup
 * @param bytes of messages
 */
record Allowance(Budget rows, Budget pairs, Budget bytes) {
    /** What a single record may need. Past this it is rejected. */
    static final int MOST_ROWS = 1_000_000;

    static final int MOST_MEGABYTES = 128;

    private static final int BATCH_ROWS = 100_000;
    private static final int BATCH_MEGABYTES = 16;

    static Allowance of(int records, int references) {
        if (records == 1) {
            return new Allowance(new Budget(MOST_ROWS), new Budget(MOST_ROWS), new Budget((long) MOST_MEGABYTES << 20));
        }
        return new Allowance(
                new Budget(BATCH_ROWS + (long) records * references),
                new Budget(BATCH_ROWS),
                new Budget((long) BATCH_MEGABYTES << 20));
    }
}
