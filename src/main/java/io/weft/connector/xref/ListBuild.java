package io.weft.connector.xref;

import static java.util.Objects.requireNonNull;

import io.weft.connector.LoadContext;
import io.weft.store.BulkLoad;
import io.weft.store.Checkpoint;
import io.weft.store.PairLayout;
import io.weft.store.RowFeed;
import io.weft.store.RowStore;
import io.weft.store.StoreLayout;
import io.weft.store.StoreUpdate;
import io.weft.support.FileFailures;
import io.weft.support.progress.Step;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Builds a list's store from nothing: in bulk for as long as that has room, and then by updates. */
final class ListBuild implements ListLog.Sink, Closeable {
    private static final int STRIDE = 8192;

    private final Path folder;
    private final StoreLayout layout;
    private final LoadContext context;
    private final Step step;
    private final List<ListRecord.Entry> pending = new ArrayList<>();
    private @Nullable BulkLoad bulk;
    private @Nullable RowFeed feed;
    private @Nullable RowStore store;

    /** About how many entries there are. */
    private final LongSupplier size;

    ListBuild(Path folder, StoreLayout layout, LoadContext context, Step step, LongSupplier size) {
        this.folder = folder;
        this.layout = layout;
        this.context = context;
        this.step = step;
        this.size = size;
    }

    @Override
    public void restart() {
        try {
            close();
            pending.clear();
            bulk = new BulkLoad(folder, layout, context.memory());
            feed = bulk.newFeed();
        } catch (IOException failure) {
            throw FileFailures.cannot("build the store in " + folder, failure);
        }
    }

    @Override
    public void accept(ListRecord.Entry entry) {
        pending.add(entry);
        if (pending.size() == STRIDE) {
            write();
        }
    }

    private void write() {
        if (store == null && !requireNonNull(bulk).isFull()) {
            pending.forEach(entry -> PairLayout.put(requireNonNull(feed), entry.oldId(), entry.newId()));
        } else {
            try (StoreUpdate update = store().update()) {
                pending.forEach(entry -> PairLayout.put(update.feed(), entry.oldId(), entry.newId()));
                update.commit(null);
            }
        }
        step.advance(pending.size(), step.records() / (double) Math.max(1, size.getAsLong()));
        pending.clear();
    }

    private RowStore store() {
        if (store == null) {
            store = requireNonNull(bulk).finish(context.threads(), context.retrier());
        }
        return store;
    }

    /** The store is the caller's from now on. */
    RowStore finish(Checkpoint checkpoint) {
        write();
        RowStore built = store();
        try (StoreUpdate update = built.update()) {
            update.commit(checkpoint);
        }
        store = null;
        step.complete();
        return built;
    }

    @Override
    public void close() throws IOException {
        if (store != null) {
            store.close();
            store = null;
        }
        if (bulk != null) {
            bulk.close();
            bulk = null;
        }
    }
}
