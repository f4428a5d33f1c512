package io.weft.support.sort;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A stable sort of values by their keys' unsigned bytes, in bounded memory. What does not fit goes to one file in sorted
 * runs, which are then merged. The file is unlinked as soon as it is open, so not even a kill leaves it behind.
 */
public final class DiskSort implements Closeable {
    private static final long MEMORY = 32 << 20;

    /** About what the heap needs for an entry besides its bytes. */
    private static final int OVERHEAD = 64;

    private static final int LEAST_BUFFER = 4 << 10;
    private static final int MOST_BUFFER = 64 << 10;
    private static final Comparator<byte[]> BYTES = Arrays::compareUnsigned;

    private final long memory;
    private final FileChannel file;
    private final List<Entry> gathered = new ArrayList<>();
    private final List<Long> runEnds = new ArrayList<>();
    private long gatheredBytes;

    /** Takes the entries in order. */
    public interface Visitor {
        void visit(byte[] key, byte[] value) throws IOException;
    }

    @SuppressWarnings("ArrayRecordComponent") // Entries are ordered by a comparator, never by equals.
    private record Entry(byte[] key, byte[] value) {}

    public DiskSort(Path folder) throws IOException {
        this(folder, MEMORY);
    }

    DiskSort(Path folder, long memory) throws IOException {
        this.memory = memory;
        this.file = FileChannel.open(
                Files.createTempFile(Files.createDirectories(folder), ".weft-sort-", ".tmp"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    public void add(byte[] key, byte[] value) throws IOException {
        gathered.add(new Entry(key, value));
        gatheredBytes += (long) key.length + value.length + OVERHEAD;
        if (gatheredBytes >= memory) {
            spill();
        }
    }

    /** Nothing may be added afterwards. */
    public void forEach(Visitor visitor) throws IOException {
        spill();
        int buffer = (int) Math.max(LEAST_BUFFER, Math.min(MOST_BUFFER, memory / runEnds.size()));
        PriorityQueue<SortedRun> runs =
                new PriorityQueue<>(Comparator.comparing(SortedRun::key, BYTES).thenComparingLong(SortedRun::start));
        long start = 0;
        for (long end : runEnds) {
            SortedRun run = new SortedRun(file, start, end, buffer);
            if (run.advance()) {
                runs.add(run);
            }
            start = end;
        }
        for (SortedRun run = runs.poll(); run != null; run = runs.poll()) {
            visitor.visit(run.key(), run.takeValue());
            if (run.advance()) {
                runs.add(run);
            }
        }
    }

    private void spill() throws IOException {
        gathered.sort(Comparator.comparing(Entry::key, BYTES));
        DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), MOST_BUFFER));
        for (Entry entry : gathered) {
            out.writeInt(entry.key().length);
            out.write(entry.key());
            out.writeInt(entry.value().length);
            out.write(entry.value());
        }
        out.flush();
        runEnds.add(file.position());
        gathered.clear();
        gatheredBytes = 0;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
