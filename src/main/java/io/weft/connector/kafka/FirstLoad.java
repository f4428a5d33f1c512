package io.weft.connector.kafka;

import com.google.common.collect.Maps;
import io.weft.connector.LoadContext;
import io.weft.plan.ReferencePlan;
import io.weft.store.BulkLoad;
import io.weft.store.RowFeed;
import io.weft.store.RowStore;
import io.weft.store.StoreLayout;
import io.weft.store.StoreUpdate;
import io.weft.support.FileFailures;
import io.weft.support.Futures;
import io.weft.support.progress.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Builds a store in bulk from its topic, with the partitions shared out between threads. What cannot be loaded in bulk is added as updates. */
final class FirstLoad {
    private static final int REPORT_EVERY = 8192;

    /** Each reader holds its fetches and a block for each bucket. */
    private static final int MOST_READERS = 8;

    private final ReferencePlan reference;
    private final ChangeReader changes;
    private final LoadContext context;
    private volatile boolean failed;

    FirstLoad(ReferencePlan reference, ChangeReader changes, LoadContext context) {
        this.reference = reference;
        this.changes = changes;
        this.context = context;
    }

    RowStore run(Path folder, StoreLayout layout, Offsets offsets, Map<Integer, Long> starts) {
        Map<Integer, Long> ends = offsets.lastStableOffsets();
        double total = Math.max(1, Offsets.distance(starts, ends));
        int readers = Math.min(Math.min(context.threads(), MOST_READERS), ends.size());
        try (Step step = context.progress().begin(Step.LOADING + reference.name());
                BulkLoad load = new BulkLoad(folder, layout, context.memory())) {
            List<Callable<Map<Integer, Long>>> tasks = new ArrayList<>();
            for (int reader = 0; reader < readers; reader++) {
                int share = reader;
                Map<Integer, Long> own = Maps.filterKeys(ends, partition -> partition % readers == share);
                tasks.add(() -> read(offsets, starts, own, new Reading(load, step, total)));
            }
            Map<Integer, Long> reached = new HashMap<>();
            Futures.inParallel("load", readers, tasks).forEach(reached::putAll);
            RowStore store = load.finish(context.threads(), context.retrier());
            try {
                catchUp(store, offsets, reached, ends, step);
            } catch (RuntimeException failure) {
                store.close();
                throw failure;
            }
            step.complete();
            return store;
        } catch (IOException failure) {
            throw FileFailures.cannot("build the store in " + folder, failure);
        }
    }

    /** A store that replaces another must not be behind it, or a lookup would see less than its fence made sure of. */
    private void catchUp(RowStore store, Offsets offsets, Map<Integer, Long> from, Map<Integer, Long> ends, Step step) {
        double total = Math.max(1, step.records() + Offsets.distance(from, ends));
        try (Updates updates = new Updates(store)) {
            if (Offsets.distance(from, ends) > 0) {
                try (RangeReader reader =
                        new RangeReader(offsets.cluster(), offsets.topic().name())) {
                    reader.read(from, ends, record -> {
                        changes.apply(record, updates.current.feed(), updates.current);
                        step.advance(1, step.records() / total);
                        if (step.records() % REPORT_EVERY == 0) {
                            updates.next();
                        }
                    });
                }
            }
            updates.current.commit(changes.checkpoint(ends));
        }
    }

    /** One update after another, so that none grows large. */
    private static final class Updates implements AutoCloseable {
        private final RowStore store;
        private StoreUpdate current;

        Updates(RowStore store) {
            this.store = store;
            this.current = store.update();
        }

        void next() {
            current.commit(null);
            current.close();
            current = store.update();
        }

        @Override
        public void close() {
            current.close();
        }
    }

    private Map<Integer, Long> read(Offsets offsets, Map<Integer, Long> from, Map<Integer, Long> to, Reading reading) {
        try (RangeReader reader =
                new RangeReader(offsets.cluster(), offsets.topic().name())) {
            Map<Integer, Long> reached = reader.readWhile(from, to, reading);
            reading.report();
            return reached;
        } catch (RuntimeException | Error failure) {
            failed = true;
            throw failure;
        }
    }

    private final class Reading implements Predicate<ConsumerRecord<byte[], byte[]>> {
        private final BulkLoad load;
        private final RowFeed feed;
        private final Step step;
        private final double total;
        private int unreported;

        Reading(BulkLoad load, Step step, double total) {
            this.load = load;
            this.feed = load.newFeed();
            this.step = step;
            this.total = total;
        }

        @Override
        public boolean test(ConsumerRecord<byte[], byte[]> record) {
            if (unreported == REPORT_EVERY) {
                report();
                if (failed || load.isFull()) {
                    return false;
                }
            }
            unreported++;
            return changes.apply(record, feed, null);
        }

        void report() {
            step.advance(unreported, (step.records() + unreported) / total);
            unreported = 0;
        }
    }
}
