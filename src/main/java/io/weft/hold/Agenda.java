package io.weft.hold;

import io.weft.merge.Wait;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The tickets that are first in their queues, by what will make each due: a time, or the arrival of a key. */
final class Agenda {
    private final NavigableSet<Ticket> byTime = new TreeSet<>((left, right) -> left.retryAt != right.retryAt
            ? Long.compare(left.retryAt, right.retryAt)
            : Long.compare(left.id, right.id));
    private final NavigableSet<Ticket> byKey = new TreeSet<>((left, right) -> left.awaited != right.awaited
            ? Long.compare(left.awaited, right.awaited)
            : Long.compare(left.id, right.id));

    void schedule(Ticket ticket, Wait wait) {
        remove(ticket);
        ticket.awaited = wait.key();
        ticket.retryAt = wait.retryAt();
        byTime.add(ticket);
        byKey.add(ticket);
    }

    /** Those that are due at once go in the order in which they were held. */
    void scheduleNow(Ticket ticket) {
        remove(ticket);
        ticket.retryAt = 0;
        byTime.add(ticket);
    }

    void remove(Ticket ticket) {
        if (byTime.remove(ticket)) {
            byKey.remove(ticket);
        }
    }

    void arrived(long key) {
        Ticket probe = new Ticket(-1, 0, 0);
        probe.awaited = key;
        for (Ticket ticket = byKey.ceiling(probe);
                ticket != null && ticket.awaited == key;
                ticket = byKey.ceiling(probe)) {
            scheduleNow(ticket);
        }
    }

    void anythingArrived() {
        while (!byKey.isEmpty()) {
            scheduleNow(byKey.first());
        }
    }

    boolean hasDue(long now) {
        return !byTime.isEmpty() && byTime.first().retryAt <= now;
    }

    Ticket takeDue() {
        Ticket ticket = byTime.first();
        remove(ticket);
        return ticket;
    }
}
