package io.weft.store;

import java.util.function.ToIntFunction;

/** Counts a table's rows. Its entries are in the order of their hashes, so the first ones are a fair sample of all. */
final class RowCountEstimator {
    private static final int SAMPLED_KEYS = 20_000;

    private RowCountEstimator() {}

    /** The count is exact if the table is no larger than the sample. This closes the cursor. */
    static long estimate(EntryCursor entries, ToIntFunction<Entry> rowsOf) {
        try (entries) {
            long rows = 0;
            int keys = 0;
            int lastHash = 0;
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                if (entry.hash != lastHash && ++keys > SAMPLED_KEYS) {
                    return Math.round(rows * (double) EntryCursor.HASHES / Integer.toUnsignedLong(entry.hash));
                }
                lastHash = entry.hash;
                rows += rowsOf.applyAsInt(entry);
            }
            return rows;
        }
    }
}
