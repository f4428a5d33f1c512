package io.weft.merge;

import io.weft.reference.Arrivals;
import java.util.HashSet;
import java.util.Set;

/** Keeps the records of one Kafka key in order through a batch: behind one that waits, all wait. */
final class Queues {
    private final Holds holds;
    private final Set<Long> stopped = new HashSet<>();

    Queues(Holds holds) {
        this.holds = holds;
    }

    /** To be called for each record in order, once it is matched and before it is mapped. */
    void admit(Work work) {
        byte[] key = work.record.key();
        if (key == null
                || (work.waits == null
                        && stopped.isEmpty()
                        && !holds.keyIsHeld().test(key))) {
            return;
        }
        long queue = Arrivals.hash(key, key.length);
        if (stopped.contains(queue) || holds.keyIsHeld().test(key)) {
            work.hold(Wait.behind(work.hold, holds.now()));
        } else if (work.waits != null) {
            stopped.add(queue);
        }
    }
}
