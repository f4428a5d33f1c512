package io.weft.connector.file;

import io.weft.connector.LoadContext;
import io.weft.connector.StorePlan;
import io.weft.format.FileSettings;
import io.weft.format.RowReader;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.record.BadValueException;
import io.weft.reference.JoinKey;
import io.weft.reference.Shards;
import io.weft.store.BulkLoad;
import io.weft.store.RowFeed;
import io.weft.store.RowStore;
import io.weft.store.StoreLayout;
import io.weft.support.FileFailures;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads a reference file into its store, or finds that the store already has this very content. A store of only the keys that one run asks for is never opened again. */
public final class FileLoader {
    private static final int REPORT_EVERY = 4096;

    private FileLoader() {}

    public static RowStore load(ReferencePlan reference, Source.File source, LoadContext context) {
        StorePlan plan = new StorePlan(reference);
        FileSettings settings = source.endpoint().settings();
        Optional<Predicate<JoinKey>> asked = context.askedKeys()
                .apply(reference)
                .map(filter -> key -> filter.mightContain(
                        key.values().toArray(),
                        IntStream.range(0, key.values().size()).toArray()));
        if (asked.isPresent()) {
            Path folder = context.folder().resolve(plan.prefix() + "asked");
            plan.removeOthers(folder);
            return build(reference, source, folder, plan.layout(asked.get()), context);
        }
        Path folder = context.folder()
                .resolve(plan.folderName(
                        settings.format() + " " + settings.encoding() + " " + settings.table(),
                        Stream.concat(
                                Stream.of(settings.path()),
                                Stream.ofNullable(settings.declaration().schema()))));
        plan.removeOthers(folder);
        return RowStore.open(folder, plan.layout(), context.memory())
                .filter(RowStore::isLoaded)
                .orElseGet(() -> build(reference, source, folder, plan.layout(), context));
    }

    private static RowStore build(
            ReferencePlan reference, Source.File source, Path folder, StoreLayout layout, LoadContext context) {
        Path file = source.endpoint().path();
        RowStore store = RowStore.create(folder, layout, context.memory(), Shards.ALL);
        try (Step step = context.progress().begin(Step.LOADING + reference.name());
                BulkLoad load = store.load();
                RowReader reader = source.rows().open(reference.projection())) {
            Rows rows = new Rows(reader, file, step, context.retrier());
            RowFeed feed = load.newFeed();
            for (boolean more = true; more; ) {
                more = rows.feed(feed);
            }
            load.finish(context.threads(), context.retrier());
            step.complete();
            return store;
        } catch (IOException failure) {
            throw FileFailures.cannot("load " + file + " into " + folder, failure);
        }
    }

    private static final class Rows {
        private final RowReader reader;
        private final Path path;
        private final Step step;
        private final Retrier retrier;
        private long number;

        Rows(RowReader reader, Path path, Step step, Retrier retrier) {
            this.reader = reader;
            this.path = path;
            this.step = step;
            this.retrier = retrier;
        }

        /** Feeds some more rows, and tells whether any may be left. */
        boolean feed(RowFeed feed) throws IOException {
            retrier.proceed();
            int count = 0;
            for (; count < REPORT_EVERY && reader.next(); count++) {
                feed.put(null, values(), 0, number++, 0);
            }
            step.advance(count, reader.progress());
            return count == REPORT_EVERY;
        }

        private Object[] values() {
            try {
                return reader.values();
            } catch (BadValueException unreadable) {
                throw new RunFailedException(
                        path + ":" + reader.line() + ": " + unreadable.getMessage()
                                + "\nWithout this row, records could miss their match. Mend it, and run again.",
                        unreadable);
            }
        }
    }
}
