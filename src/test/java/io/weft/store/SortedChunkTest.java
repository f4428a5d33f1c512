package io.weft.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.rocksdb.RocksDBException;

class SortedChunkTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] EDGES = {0, 1, 127, -128, -1};

    /** Keys are of few different bytes, so that they often repeat or part late, and some share a very long start. */
    @Property(tries = 60, seed = "1")
    void givesTheLastValueOfEachKeyInKeyOrder(@ForAll long seed) throws RocksDBException {
        Random random = new Random(seed);
        int shared = List.of(0, 3, 300).get(random.nextInt(3));
        int longest = random.nextInt(1, 12);
        ByteSink chunk = new ByteSink();
        Map<String, Long> expected = new TreeMap<>();
        for (long value = random.nextInt(random.nextBoolean() ? 20 : 5000); value >= 0; value--) {
            byte[] tail = new byte[random.nextInt(1, longest + 1)];
            for (int i = 0; i < tail.length; i++) {
                tail[i] = EDGES[random.nextInt(EDGES.length)];
            }
            byte[] key = new ByteSink().put(new byte[shared]).putSized(tail).toArray();
            chunk.putSized(key).putSized(new ByteSink().putUnsigned(value).toArray());
            expected.put(HEX.formatHex(key), value);
        }

        List<Map.Entry<String, Long>> visited = new ArrayList<>();
        new SortedChunk(chunk.toArray())
                .forEach((bytes, keyStart, keyEnd, valueStart, valueEnd) -> visited.add(Map.entry(
                        HEX.formatHex(bytes, keyStart, keyEnd), new ByteSource(bytes, valueStart).getUnsigned())));

        assertThat(visited).isEqualTo(List.copyOf(expected.entrySet()));
    }
}
