package io.weft.reference;

import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells tasks of the grouping keys that have just got a row, so that a held record is released by its row and nothing is
 * ever rescanned. Keys travel as hashes: a collision only tries a record again for nothing.
 */
public final class Arrivals {
    /** An inbox that is not emptied, as in an outage, keeps this many and then only that it overflowed. */
    private static final int MOST_KEPT = 200_000;

    private final Set<Inbox> inboxes = ConcurrentHashMap.newKeySet();

    /** Of a key as {@link KeyEncoding} lays it out. */
    public static long hash(byte[] key, int length) {
        return Hashing.farmHashFingerprint64().hashBytes(key, 0, length).asLong();
    }

    /** To be called once lookups can see the rows. */
    public void announce(long[] hashes) {
        if (hashes.length > 0) {
            inboxes.forEach(inbox -> inbox.add(hashes));
        }
    }

    /** Any key may have a row now, as when a store has been built again. */
    public void announceAll() {
        inboxes.forEach(Inbox::overflow);
    }

    public Inbox subscribe() {
        Inbox inbox = new Inbox();
        inboxes.add(inbox);
        return inbox;
    }

    /** What one task has not yet heard. */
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

        /** Empties it. Nothing comes back if any key at all may have arrived. */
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
