package io.weft.merge.hold;

import io.weft.merge.RecordState;
import io.weft.reference.Arrivals;
import java.util.HashSet;
import java.util.Set;

/** Keeps the records of one Kafka key in order through a batch: behind one that waits, all wait. */
public final class KeyOrderQueues {
    private final BatchHolds holds;
    private final Set<Long> stopped = new HashSet<>();

    public KeyOrderQueues(BatchHolds holds) {
        this.holds = holds;
    }

    /** To be called for each record in order, once it is matched and before it is mapped. */
    public void admit(RecordState state) {
        byte[] key = state.record.key();
        if (key == null
                || (state.waits == null
                        && stopped.isEmpty()
                        && !holds.keyIsHeld().test(key))) {
            return;
        }
        long queue = Arrivals.hash(key, key.length);
        if (stopped.contains(queue) || holds.keyIsHeld().test(key)) {
            state.hold(PendingMatch.behind(state.hold, holds.now()));
        } else if (state.waits != null) {
            stopped.add(queue);
        }
    }
}
