package io.weft.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.weft.reference.Budget;
import io.weft.support.Retrier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PairStoreTest {
    private static final List<String> IDS =
            List.of("7", "007", "-7", "0", "", "a", "99999999999999999999", "é".repeat(300));

    @Property(tries = 30, seed = "1")
    void holdsWhatAMapHoldsWhetherPairsAreLoadedOrWritten(@ForAll long seed, @ForAll PairStore.Side side)
            throws IOException {
        Random random = new Random(seed);
        List<PairStore.Pair> pairs = Stream.generate(
                        () -> new PairStore.Pair(pick(random), random.nextInt(5) == 0 ? null : pick(random)))
                .limit(30)
                .toList();
        int loaded = random.nextInt(pairs.size());
        Path folder = Files.createTempDirectory("weft-pairs");
        try (PairStore store = PairStore.create(folder, side, TestStores.MEMORY);
                PairStore.Load load = store.new Load()) {
            pairs.subList(0, loaded).forEach(load::add);
            load.finish(1, Retrier.endless());
            Lists.partition(pairs.subList(loaded, pairs.size()), 7)
                    .forEach(batch -> store.write(batch, Checkpoint.NONE));
        }
        Map<String, String> expected = new HashMap<>();
        pairs.forEach(pair -> expected.compute(pair.left(), (left, old) -> pair.right()));
        try (PairStore store = PairStore.open(folder, side, TestStores.MEMORY).orElseThrow()) {
            for (String id : IDS) {
                assertThat(store.find(List.of(id), Budget.unlimited()).get(0))
                        .containsExactlyInAnyOrderElementsOf(
                                side == PairStore.Side.LEFT
                                        ? Stream.ofNullable(expected.get(id)).toList()
                                        : Maps.filterValues(expected, id::equals)
                                                .keySet());
            }
            assertThat(store.size().orElseThrow().rows()).isEqualTo(expected.size());
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    @Test
    void aLoadThatDidNotFinishCountsAsAbsent(@TempDir Path folder) {
        PairStore.create(folder, PairStore.Side.LEFT, TestStores.MEMORY).close();
        assertThat(PairStore.open(folder, PairStore.Side.LEFT, TestStores.MEMORY))
                .isEmpty();
    }

    private static String pick(Random random) {
        return IDS.get(random.nextInt(IDS.size()));
    }
}
