package io.weft.support.sort;

import com.google.common.collect.AbstractIterator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort of values by their keys' unsigned bytes, in bounded memory. What does not fit goes to a {@link SpillFile} in
 * sorted runs, which are then merged.
 */
public final class DiskSort implements AutoCloseable {
    private static final long MEMORY = 32 << 20;

    /** About what the heap needs for an entry besides its bytes. */
    private static final int OVERHEAD = 64;

    private static final int LEAST_BUFFER = 4 << 10;
    private static final int MOST_BUFFER = 64 << 10;
    private static final Comparator<byte[]> BYTES = Arrays::compareUnsigned;

    private final long memory;

    /** Keys and values take turns. */
    private final SpillFile file;

    private final List<Entry> gathered = new ArrayList<>();
    private final List<Long> runEnds = new ArrayList<>();
    private long gatheredBytes;

    @SuppressWarnings("ArrayRecordComponent") // Entries are ordered by a comparator, never by equals.
    public record Entry(byte[] key, byte[] value) {}

    /** Only a run's next key is in memory, so large values cost none while they wait. */
    @SuppressWarnings("ArrayRecordComponent") // Runs are ordered by a comparator, never by equals.
    private record Run(byte[] key, long start, SpillFile.Cursor rest) {}

    public DiskSort(Path folder) {
        this(folder, MEMORY);
    }

    DiskSort(Path folder, long memory) {
        this.memory = memory;
        this.file = new SpillFile(folder);
    }

    public void add(byte[] key, byte[] value) {
        gathered.add(new Entry(key, value));
        gatheredBytes += (long) key.length + value.length + OVERHEAD;
        if (gatheredBytes >= memory) {
            spill();
        }
    }

    /** Nothing may be added afterwards. */
    public void forEach(BiConsumer<byte[], byte[]> visitor) {
        sorted().forEachRemaining(entry -> visitor.accept(entry.key(), entry.value()));
    }

    /** The entries in order. Nothing may be added afterwards. */
    public Iterator<Entry> sorted() {
        spill();
        int buffer = (int) Math.max(LEAST_BUFFER, Math.min(MOST_BUFFER, memory / runEnds.size()));
        PriorityQueue<Run> runs =
                new PriorityQueue<>(Comparator.comparing(Run::key, BYTES).thenComparingLong(Run::start));
        long start = 0;
        for (long end : runEnds) {
            advance(start, file.cursor(start, end, buffer), runs);
            start = end;
        }
        return new AbstractIterator<>() {
            @Override
            protected @Nullable Entry computeNext() {
                Run run = runs.poll();
                if (run == null) {
                    return endOfData();
                }
                Entry entry = new Entry(run.key(), run.rest().next());
                advance(run.start(), run.rest(), runs);
                return entry;
            }
        };
    }

    private static void advance(long start, SpillFile.Cursor rest, PriorityQueue<Run> runs) {
        if (rest.hasNext()) {
            runs.add(new Run(rest.next(), start, rest));
        }
    }

    private void spill() {
        gathered.sort(Comparator.comparing(Entry::key, BYTES));
        for (Entry entry : gathered) {
            file.append(entry.key());
            file.append(entry.value());
        }
        runEnds.add(file.size());
        gathered.clear();
        gatheredBytes = 0;
    }

    @Override
    public void close() {
        file.close();
    }
}
