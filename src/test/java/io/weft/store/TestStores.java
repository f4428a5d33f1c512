package io.weft.store;

import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.RowCodec;
import io.weft.record.Type;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupResult;
import io.weft.support.Retrier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Stores of rows that have a join key, an id and a value. */
final class TestStores {
    static final StoreMemory MEMORY = new StoreMemory(16 << 20, Path.of("target/native"));

    private static final KeyEncoding ENCODING = new KeyEncoding(List.of(false));

    private TestStores() {}

    static StoreLayout layout(Type value, boolean hasId, Predicate<Object[]> keeps, StoreLayout.Source source) {
        RecordType type =
                RecordType.of(new Field("key", Type.VARCHAR), new Field("id", Type.VARCHAR), new Field("value", value));
        return new StoreLayout(
                new RowCodec(type, List.of(2)),
                List.of(0),
                ENCODING,
                hasId ? List.of(1) : List.of(),
                keeps,
                null,
                source);
    }

    /** It is not synced to disk, which keeps the tests quick. */
    static StoreLayout.Source topic(boolean changeEvents, boolean compacted, boolean skipsUnreadable) {
        return new StoreLayout.Source("topic t", false, changeEvents, compacted, Duration.ofDays(1), skipsUnreadable);
    }

    static JoinKey key(String text) {
        return ENCODING.key(new Object[] {text});
    }

    static LookupResult lookUp(RowStore store, String key) {
        return store.lookUp(List.of(key(key)), Budget.unlimited()).get(0);
    }

    static List<Object> values(RowStore store, String key) {
        return lookUp(store, key).rows().stream().map(row -> row[2]).toList();
    }

    static void load(RowStore store, Consumer<RowFeed> changes) {
        try (BulkLoad load = store.load()) {
            changes.accept(load.newFeed());
            load.finish(2, Retrier.endless());
        }
    }

    static void update(RowStore store, Consumer<RowFeed> changes) {
        StoreUpdate update = store.update();
        changes.accept(update.feed());
        update.commit(Checkpoint.NONE);
    }
}
