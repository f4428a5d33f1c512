package io.weft.connector.xref;

import static java.util.Objects.requireNonNull;

import io.weft.connector.LoadContext;
import io.weft.store.Checkpoint;
import io.weft.store.PairStore;
import io.weft.support.progress.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds a list's store from nothing. */
final class ListBuild implements ListLog.Sink, AutoCloseable {
    private static final int REPORT_EVERY = 8192;

    private final Supplier<PairStore> emptyStore;
    private final LoadContext context;
    private final Step step;

    /** About how many entries there are. */
    private final LongSupplier size;

    private @Nullable PairStore store;
    private PairStore.@Nullable Load load;
    private int unreported;

    ListBuild(Supplier<PairStore> emptyStore, LoadContext context, Step step, LongSupplier size) {
        this.emptyStore = emptyStore;
        this.context = context;
        this.step = step;
        this.size = size;
    }

    @Override
    public void restart() {
        close();
        store = emptyStore.get();
        load = store.new Load();
    }

    @Override
    public void accept(ListRecord.Entry entry) {
        requireNonNull(load).add(new PairStore.Pair(entry.oldId(), entry.newId()));
        if (++unreported == REPORT_EVERY) {
            step.advance(unreported, step.records() / (double) Math.max(1, size.getAsLong()));
            unreported = 0;
        }
    }

    /** The store is the caller's from now on. */
    PairStore finish(Checkpoint checkpoint) {
        PairStore built = requireNonNull(store);
        requireNonNull(load).finish(context.threads(), context.retrier());
        built.write(List.of(), checkpoint);
        store = null;
        step.advance(unreported, 1);
        step.complete();
        return built;
    }

    @Override
    public void close() {
        Optional.ofNullable(load).ifPresent(PairStore.Load::close);
        Optional.ofNullable(store).ifPresent(PairStore::close);
        load = null;
        store = null;
    }
}
