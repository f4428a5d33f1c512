package io.weft.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.record.Type;
import io.weft.reference.LookupResult;
import io.weft.reference.Shards;
import io.weft.support.Retrier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.file.PathUtils;

/** However a store was built, it must hold what a plain model of its topic holds. */
class StoreEqualsTopicTest {
    @Property(tries = 100, seed = "1", shrinking = ShrinkingMode.OFF)
    void aFollowedStoreARebuiltStoreAndTheModelAreEqual(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        TopicHistory history = TopicHistory.random(random);
        TopicHistory.Shape shape = history.shape();
        StoreLayout layout = TestStores.layout(
                Type.INT,
                shape.hasId(),
                row -> (int) row[2] % 7 != 0,
                TestStores.topic(shape.changeEvents(), shape.compacted(), true));
        boolean hasGarbage = history.current().stream().anyMatch(event -> event.kind() == TopicHistory.Kind.GARBAGE);
        Path folder = Files.createTempDirectory("weft-store");
        try {
            follow(history.shuffled(random), folder, layout, random);
            assertHolds(history, folder, layout);
            // With an id, a fold forgets a plain topic's Kafka keys, so an older record of garbage that comes later
            // stops the run.
            boolean mayStopNeedlessly = shape.hasId() && !shape.compacted() && shape.partitions() > 1;
            assertThat(isBlocked(shape, folder, layout))
                    .as("%s", history)
                    .isIn(hasGarbage, hasGarbage || mayStopNeedlessly);

            try (RowStore rebuilt = RowStore.create(folder, layout, TestStores.MEMORY, Shards.ALL)) {
                load(rebuilt, history.compacted(random).shuffled(random), true);
            }
            assertHolds(history, folder, layout);
            assertThat(isBlocked(shape, folder, layout)).as("%s", history).isEqualTo(hasGarbage);
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    /** In live updates and bulk loads by turns, with restarts between them and in the middle of loads. */
    private static void follow(List<TopicHistory.Event> events, Path folder, StoreLayout layout, Random random) {
        RowStore store = RowStore.create(folder, layout, TestStores.MEMORY, Shards.ALL);
        for (int from = 0, to; from < events.size() || store.hasUnfinishedLoad(); from = to) {
            to = Math.min(events.size(), from + random.nextInt(25));
            List<TopicHistory.Event> batch = events.subList(from, to);
            if (store.hasUnfinishedLoad() || random.nextInt(4) == 0) {
                load(store, batch, random.nextInt(4) > 0);
            } else {
                TestStores.update(store, feed -> batch.forEach(event -> event.feed(feed)));
            }
            if (random.nextInt(4) == 0) {
                store.close();
                store = RowStore.open(folder, layout, TestStores.MEMORY).orElseThrow();
            }
        }
        store.close();
    }

    private static void load(RowStore store, List<TopicHistory.Event> events, boolean finishes) {
        try (BulkLoad load = store.load()) {
            BulkLoad.PartitionFeed feed = load.new PartitionFeed();
            events.forEach(event -> event.feed(feed.rows()));
            feed.save(Checkpoint.NONE);
            if (finishes) {
                load.finish(1, Retrier.endless());
            }
        }
    }

    private static void assertHolds(TopicHistory history, Path folder, StoreLayout layout) {
        List<TopicHistory.Event> current = history.current();
        List<TopicHistory.Event> garbage = current.stream()
                .filter(event -> event.kind() == TopicHistory.Kind.GARBAGE)
                .toList();
        try (RowStore store = RowStore.open(folder, layout, TestStores.MEMORY).orElseThrow()) {
            for (String joinKey :
                    TopicHistory.NAMES.stream().filter(Objects::nonNull).toList()) {
                List<TopicHistory.Event> rows = current.stream()
                        .filter(event -> joinKey.equals(event.joinKey()) && !garbage.contains(event))
                        .toList();
                if (rows.stream().anyMatch(event -> event.kind() == TopicHistory.Kind.UNREADABLE)) {
                    assertThat(TestStores.lookUp(store, joinKey))
                            .as("%s of %s", joinKey, history)
                            .isInstanceOf(LookupResult.Failure.class);
                } else {
                    assertThat(TestStores.values(store, joinKey))
                            .as("%s of %s", joinKey, history)
                            .containsExactlyInAnyOrderElementsOf(
                                    rows.stream().map(TopicHistory.Event::value).toList());
                }
            }
        }
    }

    private static boolean isBlocked(TopicHistory.Shape shape, Path folder, StoreLayout layout) {
        try (RowStore strict = RowStore.open(
                        folder,
                        TestStores.layout(
                                Type.INT,
                                shape.hasId(),
                                layout.keeps(),
                                TestStores.topic(shape.changeEvents(), shape.compacted(), false)),
                        TestStores.MEMORY)
                .orElseThrow()) {
            return strict.blockingRow().isPresent();
        }
    }
}
