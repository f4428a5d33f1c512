package io.weft.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.RowCodec;
import io.weft.record.Type;
import io.weft.reference.Budget;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupResult;
import io.weft.support.Retrier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random histories, part loaded in bulk and part live, against a list that does the same in the plainest way. */
class RowStoreTest {
    private static final RecordType TYPE = RecordType.of(
            new Field("group", Type.VARCHAR), new Field("id", Type.VARCHAR), new Field("value", Type.INT));
    private static final KeyEncoding ENCODING = new KeyEncoding(List.of(false));

    /** One pool for Kafka keys, ids and groups, so that each often spells another. */
    private static final List<String> NAMES = Arrays.asList(
            "7", "007", "-7", "0", "", "a", "ab", "99999999999999999999", "é".repeat(300), "é".repeat(300) + "x", null);

    private record Write(String kafkaKey, String group, String id, Integer value) {
        boolean isTombstone() {
            return value == null;
        }
    }

    @Property(tries = 120, seed = "1")
    void holdsWhatItsHistorySays(@ForAll long seed, @ForAll boolean hasId) throws IOException {
        Random random = new Random(seed);
        List<Write> history = IntStream.range(0, random.nextInt(60))
                .mapToObj(value -> {
                    String key = pick(random);
                    return new Write(
                            key,
                            random.nextBoolean() ? key : pick(random),
                            random.nextBoolean() ? key : pick(random),
                            random.nextInt(6) == 0 ? null : value);
                })
                .toList();
        int inBulk = random.nextInt(history.size() + 1);
        StoreLayout layout = new StoreLayout(
                new RowCodec(TYPE, List.of(2)),
                List.of(0),
                ENCODING,
                hasId ? List.of(1) : List.of(),
                row -> (int) row[2] % 7 != 0,
                false);
        Path folder = Files.createTempDirectory("weft-store");
        try (StoreMemory memory = new StoreMemory(16 << 20, Path.of("target/native"))) {
            try (BulkLoad load = new BulkLoad(folder, layout, memory)) {
                apply(history, 0, inBulk, load.newFeed());
                try (RowStore store = load.finish(1, Retrier.endless());
                        StoreUpdate update = store.update()) {
                    update.commit(Checkpoint.NONE);
                    assertHolds(store, history.subList(0, inBulk), hasId);
                }
            }
            try (RowStore store = RowStore.open(folder, layout, memory).orElseThrow()) {
                for (int from = inBulk; from < history.size(); from += 5) {
                    try (StoreUpdate update = store.update()) {
                        apply(history, from, Math.min(from + 5, history.size()), update.feed());
                        update.commit(Checkpoint.NONE);
                    }
                }
                assertHolds(store, history, hasId);
            }
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    @Test
    void aLoadThatDidNotFinishCountsAsAbsent(@TempDir Path folder) throws IOException {
        StoreLayout layout = new StoreLayout(new RowCodec(TYPE), List.of(0), ENCODING, List.of(), row -> true, false);
        try (StoreMemory memory = new StoreMemory(16 << 20, Path.of("target/native"))) {
            try (BulkLoad load = new BulkLoad(folder, layout, memory)) {
                apply(List.of(new Write("a", "a", "a", 1)), 0, 1, load.newFeed());
                load.finish(1, Retrier.endless()).close();
            }
            assertThat(RowStore.open(folder, layout, memory)).isEmpty();
        }
    }

    @Test
    void shortAndLongRowsComeBackWholeInOneLookup(@TempDir Path folder) throws IOException {
        StoreLayout layout = PairLayout.BY_LEFT.layout();
        List<String> values =
                Stream.of(5, 5000, 3, 1020, 1021, 70_000, 0).map("x"::repeat).toList();
        List<String> keys = values.stream().map(value -> "k" + value.length()).toList();
        try (StoreMemory memory = new StoreMemory(16 << 20, Path.of("target/native"));
                BulkLoad load = new BulkLoad(folder, layout, memory)) {
            RowFeed feed = load.newFeed();
            values.forEach(value -> PairLayout.put(feed, "k" + value.length(), value));
            try (RowStore store = load.finish(1, Retrier.endless())) {
                assertThat(PairLayout.BY_LEFT.find(store, keys, new Budget(1000)))
                        .isEqualTo(values.stream().map(List::of).toList());
            }
        }
    }

    private static String pick(Random random) {
        return NAMES.get(random.nextInt(NAMES.size()));
    }

    private static void apply(List<Write> history, int from, int to, RowFeed feed) {
        for (int offset = from; offset < to; offset++) {
            Write write = history.get(offset);
            byte[] key = write.kafkaKey() == null ? null : write.kafkaKey().getBytes(UTF_8);
            if (write.isTombstone()) {
                feed.tombstone(key, offset);
            } else {
                feed.put(key, new Object[] {write.group(), write.id(), write.value()}, 0, offset, 0);
            }
        }
    }

    private static void assertHolds(RowStore store, List<Write> history, boolean hasId) {
        List<Write> rows = new ArrayList<>();
        for (Write write : history) {
            Function<Write, String> identity = hasId && !write.isTombstone() ? Write::id : Write::kafkaKey;
            rows.removeIf(row ->
                    identity.apply(write) != null && identity.apply(write).equals(identity.apply(row)));
            if (!write.isTombstone() && write.value() % 7 != 0) {
                rows.add(write);
            }
        }
        List<String> groups = NAMES.stream().filter(Objects::nonNull).toList();
        List<LookupResult> found = store.lookUp(
                groups.stream().map(name -> ENCODING.key(new Object[] {name})).toList(), new Budget(1000));
        for (int i = 0; i < groups.size(); i++) {
            String group = groups.get(i);
            assertThat(found.get(i).rows().stream().map(row -> row[2]))
                    .as(group)
                    .containsExactlyInAnyOrderElementsOf(rows.stream()
                            .filter(row -> group.equals(row.group()))
                            .map(Write::value)
                            .toList());
        }
    }
}
