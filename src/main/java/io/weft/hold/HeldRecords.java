package io.weft.hold;

import com.google.common.base.Verify;
import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.primitives.Longs;
import io.weft.merge.Hold;
import io.weft.merge.Holds;
import io.weft.merge.InputRecord;
import io.weft.merge.Outcome;
import io.weft.merge.Wait;
import io.weft.reference.Arrivals;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The held records of one task: their bytes in the store, and a small ticket for each in memory. It is changed only on
 * the stream thread, and only while no batch is out; the merge of a batch may call {@link #holdsKey}.
 */
public final class HeldRecords implements AutoCloseable {
    /** How many records are tried along with the first of their queue, when that is tried for the first time. */
    private static final int FOLLOWERS = 256;

    private static final long RETRY_BYTES = 8 << 20;

    private final KeyValueStore<Bytes, byte[]> store;
    private final Arrivals.Inbox inbox;
    private final Agenda agenda = new Agenda();
    private final Map<Long, Ticket> lastOfQueue = new HashMap<>();

    /** How many were first held in each second, which is all that the age of the oldest needs. */
    private final SortedMultiset<Long> seconds = TreeMultiset.create();

    private long nextId;

    /** Held records on their way through the merge again. */
    public static final class Retry {
        private final List<Ticket> tickets = new ArrayList<>();
        private final List<InputRecord> records = new ArrayList<>();
        private final List<Hold> holds = new ArrayList<>();

        public List<InputRecord> records() {
            return records;
        }

        public Holds holds(long now) {
            return new Holds(now, holds, key -> false);
        }
    }

    /** All that the store has is due at once: rows may have come, and the topology may have changed, meanwhile. */
    public HeldRecords(KeyValueStore<Bytes, byte[]> store, Arrivals arrivals) {
        this.store = store;
        this.inbox = arrivals.subscribe();
        try (KeyValueIterator<Bytes, byte[]> entries = store.all()) {
            entries.forEachRemaining(entry -> {
                nextId = Longs.fromByteArray(entry.key.get());
                Ticket ticket = enqueue(HeldRecord.decode(entry.value));
                if (ticket.first) {
                    agenda.scheduleNow(ticket);
                }
            });
        }
    }

    public int size() {
        return seconds.size();
    }

    public Optional<Instant> oldest() {
        return seconds.elementSet().stream().findFirst().map(Instant::ofEpochSecond);
    }

    public boolean holdsKey(byte[] kafkaKey) {
        return !lastOfQueue.isEmpty() && lastOfQueue.containsKey(queueOf(kafkaKey));
    }

    /** Holds those of a batch of new records that wait. */
    public void addWaiting(List<Outcome> outcomes) {
        for (Outcome outcome : outcomes) {
            if (outcome.waits() != null) {
                add(outcome.record(), outcome.waits());
            }
        }
    }

    private void add(InputRecord record, Wait wait) {
        HeldRecord held = new HeldRecord(wait.hold(), record);
        Ticket ticket = enqueue(held);
        store.put(key(ticket), held.encode());
        if (ticket.first) {
            ticket.untried = false;
            agenda.schedule(ticket, wait);
        }
    }

    /**
     * Takes in the keys that have arrived. A row that came while a batch was out is still in the inbox when that batch's
     * misses are added, so none is overlooked.
     */
    public boolean hasDue(long now) {
        Optional<List<long[]>> arrived = inbox.take();
        if (size() > 0) {
            arrived.ifPresentOrElse(
                    keys -> keys.stream().flatMapToLong(LongStream::of).forEach(agenda::arrived),
                    agenda::anythingArrived);
        }
        return agenda.hasDue(now);
    }

    public Retry beginRetry(long now, int most) {
        Retry retry = new Retry();
        long bytes = 0;
        while (retry.tickets.size() < most && bytes < RETRY_BYTES && agenda.hasDue(now)) {
            Ticket ticket = agenda.takeDue();
            for (int left = ticket.untried ? FOLLOWERS : 0;
                    ticket != null && left >= 0 && bytes < RETRY_BYTES;
                    left--) {
                HeldRecord held = HeldRecord.decode(store.get(key(ticket)));
                retry.tickets.add(ticket);
                retry.records.add(held.record());
                retry.holds.add(held.hold());
                bytes += held.record().size();
                ticket = ticket.next;
            }
        }
        return retry;
    }

    /** @param outcomes of the retry's first records; the others stay due */
    public void endRetry(Retry retry, List<Outcome> outcomes) {
        for (int i = 0; i < retry.tickets.size(); i++) {
            Ticket ticket = retry.tickets.get(i);
            Wait wait = i < outcomes.size() ? outcomes.get(i).waits() : null;
            if (!ticket.first) {
                Verify.verify(wait != null || i >= outcomes.size(), "A record overtook its queue");
            } else if (i >= outcomes.size()) {
                agenda.scheduleNow(ticket);
            } else if (wait == null) {
                release(ticket);
            } else {
                if (!wait.hold().equals(retry.holds.get(i))) {
                    store.put(key(ticket), new HeldRecord(wait.hold(), retry.records.get(i)).encode());
                }
                ticket.untried = false;
                agenda.schedule(ticket, wait);
            }
        }
    }

    private Ticket enqueue(HeldRecord held) {
        byte[] kafkaKey = held.record().key();
        Ticket ticket = new Ticket(
                nextId++, kafkaKey == null ? 0 : queueOf(kafkaKey), held.hold().since() / 1000);
        Ticket before = kafkaKey == null ? null : lastOfQueue.put(ticket.queue, ticket);
        ticket.first = before == null;
        if (before != null) {
            before.next = ticket;
        }
        seconds.add(ticket.since);
        return ticket;
    }

    private void release(Ticket ticket) {
        agenda.remove(ticket);
        store.put(key(ticket), null);
        seconds.remove(ticket.since);
        if (ticket.next == null) {
            lastOfQueue.remove(ticket.queue, ticket);
        } else {
            ticket.next.first = true;
            agenda.scheduleNow(ticket.next);
        }
    }

    /** The merge tells queues apart by the same hash. */
    private static long queueOf(byte[] kafkaKey) {
        return Arrivals.hash(kafkaKey, kafkaKey.length);
    }

    private static Bytes key(Ticket ticket) {
        return Bytes.wrap(Longs.toByteArray(ticket.id));
    }

    @Override
    public void close() {
        inbox.close();
    }
}
