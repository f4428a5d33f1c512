package io.weft.store;

import java.util.concurrent.atomic.AtomicInteger;

/** Which kinds of entry a store has ever held, so that reads and writes skip the others. It only grows. */
final class EntryKinds {
    /** K entries that hold their row. */
    static final int INLINE = 1;

    static final int GROUPED = 2;

    /** G or T entries that must go when their K entry does. */
    static final int LINKED = 4;

    private final AtomicInteger bits = new AtomicInteger();

    static int ofIdEntry(int flags) {
        int linked = (flags & Entries.OTHER_OWNER) == 0 ? 0 : LINKED;
        return linked | ((flags & Entries.POINTER) == 0 ? INLINE : GROUPED | LINKED);
    }

    /** To be called before the entries become visible. */
    void add(int kinds) {
        if ((bits.get() & kinds) != kinds) {
            bits.accumulateAndGet(kinds, (old, more) -> old | more);
        }
    }

    boolean has(int kind) {
        return (bits.get() & kind) != 0;
    }

    int bits() {
        return bits.get();
    }
}
