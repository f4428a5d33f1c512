package io.weft.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.record.Type;
import io.weft.reference.Shards;
import io.weft.support.Retrier;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a store makes of the files that a stopped run has left. */
class StoreRecoveryTest {
    private static final StoreLayout LAYOUT =
            TestStores.layout(Type.VARCHAR, false, row -> true, TestStores.topic(true, false, false));

    @TempDir
    private Path folder;

    private RowStore create() {
        RowStore store = RowStore.create(folder, LAYOUT, TestStores.MEMORY, Shards.ALL);
        TestStores.load(store, feed -> {});
        return store;
    }

    @Test
    void aRewindThatIsStoppedForgetsNoUnreadableRow() {
        try (RowStore store = create()) {
            TestStores.update(store, feed -> feed.putUnreadable(null, null, new Stamp(0, 5, 5), "no schema"));
            Retrier stopped = Retrier.endless();
            stopped.cancellation().cancel();
            try (BulkLoad rewind = store.load()) {
                rewind.newFeed().forgetUnreadable(store.blockingRow().orElseThrow());
                assertThatThrownBy(() -> rewind.finish(Checkpoint.at(Map.of(0, 5L)), 1, stopped))
                        .isInstanceOf(CancellationException.class);
            }
        }
        try (RowStore store = RowStore.open(folder, LAYOUT, TestStores.MEMORY).orElseThrow()) {
            TestStores.load(store, feed -> {});
            assertThat(store.blockingRow()).isPresent();
        }
    }

    @Test
    void aDeleteFromATableWithNoKeyMustNotBeReadTwice() {
        try (RowStore store = create()) {
            TestStores.update(store, feed -> feed.delete(null, new Object[] {"k", null, "v"}, new Stamp(0, 1, 1)));
            assertThat(store.canReadAgain()).isFalse();
        }
    }

    /** The later changes have the later checkpoint, so nothing would read the lost ones again. */
    @Test
    void damageToTheLogOfChangesThatWereBeingFoldedIsDetected() throws IOException {
        try (RowStore store = create()) {
            TestStores.update(store, feed -> feed.put("k".getBytes(UTF_8), new Object[] {"k", null, "v"}, 0, 0, 0));
        }
        try (Changes later = new Changes(folder, 3, TestStores.MEMORY, 100, false)) {
            later.write(Map.of(), StoreState.of(Checkpoint.at(Map.of(0, 9L)), 0, Shards.ALL));
        }
        File[] logs = folder.resolve("changes-2").toFile().listFiles((parent, name) -> name.endsWith(".log"));
        byte[] log = Files.readAllBytes(logs[0].toPath());
        log[log.length / 2] ^= 1;
        Files.write(logs[0].toPath(), log);

        assertThat(RowStore.open(folder, LAYOUT, TestStores.MEMORY)).isEmpty();
    }

    @Test
    void aRowThatWasCarriedOverIsNotKeptBesideItsSuccessor() {
        RowVersion carried = new RowVersion(RowVersion.Kind.ROW, Stamp.BEFORE_ALL, null, null, new byte[1]);
        RowVersion delete = new RowVersion(RowVersion.Kind.DELETED, new Stamp(2, 7, 7), null, null, new byte[1]);
        RowHistory history =
                new RowHistory(TestStores.key("k").bytes(), new ArrayList<>(List.of(carried)), LAYOUT.codec());
        history.add(delete);
        assertThat(history.versions()).containsExactly(delete);
    }
}
