package io.weft.cli.test;

import com.google.common.io.Closer;
import io.weft.connector.LocalRunContext;
import io.weft.connector.StorePlan;
import io.weft.connector.unnest.UnnestSource;
import io.weft.merge.ListStores;
import io.weft.merge.Workers;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.reference.Reference;
import io.weft.reference.Shards;
import io.weft.runtime.local.Lookups;
import io.weft.store.BulkLoad;
import io.weft.store.Checkpoint;
import io.weft.store.RowFeed;
import io.weft.store.RowStore;
import io.weft.store.StoreMemory;
import io.weft.support.Retrier;
import io.weft.topology.yaml.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The references and lists of one test, filled with its rows. Each reference has a real store in a temporary folder. */
final class TestReferences implements Lookups {
    private final Closer closer = Closer.create();
    private final TestShared shared;
    private final List<Workers> workers = new ArrayList<>();

    TestReferences(Plan plan, TestCase test) {
        this.shared = new TestShared(plan, test);
        closer.register(shared::close);
    }

    void load(LocalRunContext context, TestCase test, StoreMemory memory) throws IOException {
        for (ReferencePlan reference : context.plan().references()) {
            Reference rows = reference.source() instanceof UnnestSource array
                    ? array.reference(reference)
                    : shared.open(reference).orElse(null);
            if (rows == null) {
                RowStore store = store(reference, test, context.folder().resolve("store-" + workers.size()), memory);
                closer.register(store::close);
                rows = store;
            }
            Workers pool = new Workers(reference.spec(), rows, context.counts().reference(workers.size()));
            closer.register(pool::close);
            workers.add(pool);
        }
    }

    private static RowStore store(ReferencePlan reference, TestCase test, Path place, StoreMemory memory)
            throws IOException {
        List<Node.Mapping> rows = Optional.ofNullable(test.references().get(reference.name()))
                .map(TestCase.Rows::rows)
                .orElse(List.of());
        RowStore store = RowStore.create(place, new StorePlan(reference).layout(), memory, Shards.ALL);
        try (BulkLoad load = store.load()) {
            // As a topic's rows are loaded, so that the store knows its newest version, from which 'keep' counts back.
            BulkLoad.PartitionFeed partition = load.new PartitionFeed();
            RowFeed feed = partition.rows();
            for (int i = 0; i < rows.size(); i++) {
                feed.put(YamlRows.keyBytes(rows.get(i)), YamlRows.referenceRow(rows.get(i), reference), 0, i, 0);
            }
            partition.save(Checkpoint.NONE);
            load.finish(1, Retrier.endless());
            return store;
        }
    }

    @Override
    public List<Workers> workers() {
        return workers;
    }

    @Override
    public ListStores lists() {
        return shared;
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}
