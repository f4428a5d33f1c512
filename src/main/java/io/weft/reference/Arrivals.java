package io.weft.reference;

import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells tasks which join keys have just got a row, so that a held record is released by its row and no task scans its
 * held records. Keys travel as hashes. A collision only makes a task try a record again in vain.
 */
public final class Arrivals {
    /**
     * The most keys that an inbox keeps while nobody empties it, as in an outage. Past that, it remembers only that it
     * overflowed.
     */
    private static final int MOST_KEPT = 200_000;

    private final Set<Inbox> inboxes = ConcurrentHashMap.newKeySet();

    /** The hash of a join key, given in the bytes of {@link KeyEncoding}. */
    public static long hash(byte[] key, int length) {
        return Hashing.farmHashFingerprint64().hashBytes(key, 0, length).asLong();
    }

    /** To be called once lookups can see the rows. */
    public void announce(long[] hashes) {
        if (hashes.length > 0) {
            inboxes.forEach(inbox -> inbox.add(hashes));
        }
    }

    /** Announces that any key may have a row now, as when a store has been built again. */
    public void announceAll() {
        inboxes.forEach(Inbox::overflow);
    }

    public Inbox subscribe() {
        Inbox inbox = new Inbox();
        inboxes.add(inbox);
        return inbox;
    }

    /** The announcements that one task has not taken yet. */
    public final class Inbox implements AutoCloseable {
        private List<long[]> unheard = new ArrayList<>();
        private int count;

        private synchronized void add(long[] hashes) {
            if (count + hashes.length > MOST_KEPT) {
                overflow();
            } else {
                unheard.add(hashes);
                count += hashes.length;
            }
        }

        private synchronized void overflow() {
            unheard.clear();
            count = MOST_KEPT + 1;
        }

        /**
         * Takes the hashes that have arrived since the last call. It returns nothing if any key at all may have
         * arrived.
         */
        public synchronized Optional<List<long[]>> take() {
            Optional<List<long[]>> taken = count > MOST_KEPT ? Optional.empty() : Optional.of(unheard);
            unheard = new ArrayList<>();
            count = 0;
            return taken;
        }

        @Override
        public void close() {
            inboxes.remove(this);
        }
    }
}
