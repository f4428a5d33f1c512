package io.weft.store;

import org.jspecify.annotations.Nullable;

/** Reads entries in their order, with their hashes set. */
interface EntryCursor extends AutoCloseable {
    /** One more than the greatest hash, taken as unsigned. */
    long HASHES = 1L << Integer.SIZE;

    /** The next entry, which is valid until the next call, or null at the end. */
    @Nullable
    Entry next();

    @Override
    default void close() {}

    /** The entries of both cursors. Where both have a name, the newer one's entry is given. */
    static EntryCursor overlay(EntryCursor older, EntryCursor newer) {
        return overlay(older, newer, 1);
    }

    /** @param direction -1 if both cursors run backwards */
    static EntryCursor overlay(EntryCursor older, EntryCursor newer, int direction) {
        return new EntryCursor() {
            private @Nullable Entry old;
            private @Nullable Entry recent;

            /** How the two entries compared at the last call, which tells which cursors must move on. */
            private int order;

            @Override
            public @Nullable Entry next() {
                old = order <= 0 ? older.next() : old;
                recent = order >= 0 ? newer.next() : recent;
                order = recent == null ? -1 : old == null ? 1 : direction * old.compareTo(recent);
                return order < 0 ? old : recent;
            }

            @Override
            public void close() {
                older.close();
                newer.close();
            }
        };
    }
}
