package io.weft.connector.sequence;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.weft.reference.Budget;
import io.weft.reference.Size;
import io.weft.store.BulkLoad;
import io.weft.store.Checkpoint;
import io.weft.store.PairLayout;
import io.weft.store.RowStore;
import io.weft.store.StoreMemory;
import io.weft.store.StoreUpdate;
import io.weft.support.FileFailures;
import io.weft.support.Retrier;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A sequence's claims as far as they are read. Each key has two pairs, its claim with its number and its number with
 * its claim, so either way is one point read. Any number of threads look up, while one adds.
 */
public final class SequenceStore implements AutoCloseable {
    /** Neither a claim nor a number. */
    private static final String COUNT = "count";

    private static final PairLayout PAIRS = PairLayout.BY_LEFT;

    private final RowStore store;

    private SequenceStore(RowStore store) {
        this.store = store;
    }

    /** The store in the folder, or else an empty one. */
    public static SequenceStore open(Path folder, StoreMemory memory) {
        return new SequenceStore(RowStore.open(folder, PAIRS.layout(), memory).orElseGet(() -> {
            try (BulkLoad nothing = new BulkLoad(folder, PAIRS.layout(), memory)) {
                return nothing.finish(1, Retrier.endless());
            } catch (IOException failure) {
                throw FileFailures.cannot("build the store in " + folder, failure);
            }
        }));
    }

    /** The offset to read next. */
    public long position() {
        return store.checkpoint().positions().getOrDefault(0, 0L);
    }

    public Optional<Size> measure() {
        return store.size().map(pairs -> new Size(size(), pairs.bytes()));
    }

    public long size() {
        return find(List.of(COUNT)).get(0).map(Long::parseLong).orElse(0L);
    }

    /**
     * Numbers the keys that are claimed for the first time.
     *
     * @param position the offset after the records
     * @return the keys that were new, by their numbers
     */
    public Map<Long, List<String>> add(Iterable<ConsumerRecord<byte[], byte[]>> records, long position) {
        Set<String> distinct = new LinkedHashSet<>();
        records.forEach(record -> SequenceRecord.claimOf(record).ifPresent(distinct::add));
        List<String> claims = List.copyOf(distinct);
        List<Optional<String>> known = find(claims);
        Map<Long, String> added = new LinkedHashMap<>();
        long count = size();
        try (StoreUpdate update = store.update()) {
            for (int i = 0; i < claims.size(); i++) {
                if (known.get(i).isEmpty()) {
                    added.put(++count, claims.get(i));
                    PairLayout.put(update.feed(), claims.get(i), Long.toString(count));
                    PairLayout.put(update.feed(), Long.toString(count), claims.get(i));
                }
            }
            PairLayout.put(update.feed(), COUNT, Long.toString(count));
            update.commit(new Checkpoint(Map.of(0, position), Instant.now(), Map.of()));
        }
        return Maps.transformValues(added, SequenceRecord::key);
    }

    public List<Optional<Long>> numbers(List<List<String>> keys) {
        return Lists.transform(find(Lists.transform(keys, SequenceRecord::claim)), number -> number.map(Long::valueOf));
    }

    public List<Optional<List<String>>> keys(List<String> numbers) {
        return Lists.transform(find(numbers), claim -> claim.map(SequenceRecord::key));
    }

    private List<Optional<String>> find(List<String> keys) {
        return Lists.transform(
                PAIRS.find(store, keys, Budget.unlimited()),
                found -> found.isEmpty() ? Optional.empty() : Optional.of(found.get(0)));
    }

    @Override
    public void close() {
        store.close();
    }
}
