package io.weft.merge;

import com.google.common.collect.Lists;
import io.weft.connector.xref.ListMatch;
import io.weft.connector.xref.ListView;
import io.weft.merge.count.ReferenceMeter;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.support.Futures;
import io.weft.support.Heartbeat;
import io.weft.topology.ReferenceSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * The pool of one reference, shared by all tasks of the process. It looks keys up in groups of {@code workerSize}, at
 * most {@code maxWorkers} at once. No two references share threads, so a slow one cannot starve another.
 */
public final class Workers implements AutoCloseable {
    private static final int LIST_WORKERS = 4;
    private static final int LIST_WORKER_SIZE = 1000;

    private final Reference reference;
    private final ReferenceMeter meter;
    private final int workerSize;
    private final ExecutorService pool;

    public Workers(ReferenceSpec spec, Reference reference, ReferenceMeter meter) {
        this(spec.name(), spec.maxWorkers(), spec.workerSize(), reference, meter);
    }

    private Workers(String name, int maxWorkers, int workerSize, Reference reference, ReferenceMeter meter) {
        this.reference = reference;
        this.meter = meter;
        this.workerSize = workerSize;
        this.pool = Futures.pool("lookup-" + name, maxWorkers);
    }

    /** For {@code XREF_READ}, which has no settings and no counts of its own. */
    public static Workers ofList(String name, ListView list) {
        return new Workers(name, LIST_WORKERS, LIST_WORKER_SIZE, ListMatch.BY_OLD_ID.in(list), new ReferenceMeter());
    }

    List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<Future<List<LookupResult>>> groups = new ArrayList<>();
        try {
            for (List<? extends LookupRequest> group : Lists.partition(requests, workerSize)) {
                groups.add(pool.submit(
                        Heartbeat.passOn(() -> meter.query(group.size(), () -> reference.lookUp(group, budget)))));
            }
            List<LookupResult> rows = new ArrayList<>(requests.size());
            groups.forEach(group -> rows.addAll(Heartbeat.join(group)));
            return rows;
        } finally {
            groups.forEach(group -> group.cancel(true));
        }
    }

    /** As {@link #peek}, for several keys that this instance holds. */
    List<LookupResult> peekAll(List<? extends LookupRequest> requests, Budget budget) {
        return Heartbeat.join(pool.submit(Heartbeat.passOn(() -> requests.stream()
                .map(request -> reference.peek(request.key(), budget).orElseThrow())
                .toList())));
    }

    /** As {@link Reference#peek}. It takes its turn with the merge's lookups, and is not counted. */
    public Optional<LookupResult> peek(JoinKey key, Budget budget) {
        Future<Optional<LookupResult>> rows = pool.submit(() -> reference.peek(key, budget));
        try {
            return Futures.join(rows);
        } finally {
            rows.cancel(true);
        }
    }

    public Reference reference() {
        return reference;
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
