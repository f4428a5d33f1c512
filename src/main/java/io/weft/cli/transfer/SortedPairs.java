package io.weft.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.weft.connector.xref.ListLog;
import io.weft.connector.xref.ListRecord;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.support.progress.Step;
import io.weft.support.sort.DiskSort;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The last entry of each old id, sorted on disk. Ids of digits come first, by length and so mostly by value, and then the rest. */
final class SortedPairs implements ListLog.Sink, Iterable<ListRecord.Entry>, AutoCloseable {
    private static final short NOT_DIGITS = Short.MAX_VALUE;

    private final Path folder;
    private final Step step;
    private final double total;
    private DiskSort sort;
    private long given;

    /** @param total about how many entries will come */
    SortedPairs(Path folder, Step step, long total) {
        this.folder = folder;
        this.step = step;
        this.total = Math.max(1, total);
        this.sort = new DiskSort(folder);
    }

    @Override
    public void restart() {
        sort.close();
        sort = new DiskSort(folder);
    }

    @Override
    public void accept(ListRecord.Entry entry) {
        byte[] oldId = entry.oldId().getBytes(UTF_8);
        boolean digits = entry.oldId().chars().allMatch(letter -> letter >= '0' && letter <= '9');
        byte[] key = ByteBuffer.allocate(Short.BYTES + oldId.length)
                .putShort(digits ? (short) oldId.length : NOT_DIGITS)
                .put(oldId)
                .array();
        sort.add(
                key,
                new ByteSink()
                        .putNullable(
                                entry.newId() == null ? null : entry.newId().getBytes(UTF_8))
                        .toArray());
        step.advance(1, step.records() / total);
    }

    /** How many pairs the iterator has given. */
    long given() {
        return given;
    }

    /** It may be asked for once. */
    @Override
    public Iterator<ListRecord.Entry> iterator() {
        PeekingIterator<DiskSort.Entry> entries = Iterators.peekingIterator(sort.sorted());
        return new AbstractIterator<>() {
            @Override
            protected ListRecord.@Nullable Entry computeNext() {
                while (entries.hasNext()) {
                    DiskSort.Entry entry = requireNonNull(entries.next());
                    byte[] key = entry.key();
                    byte[] newId = new ByteSource(entry.value()).getNullable();
                    // The sort is stable, so the last entry of an old id is its latest.
                    if (newId != null
                            && !(entries.hasNext()
                                    && Arrays.equals(
                                            key, requireNonNull(entries.peek()).key()))) {
                        given++;
                        return new ListRecord.Entry(
                                new String(key, Short.BYTES, key.length - Short.BYTES, UTF_8),
                                new String(newId, UTF_8));
                    }
                }
                return endOfData();
            }
        };
    }

    @Override
    public void close() {
        sort.close();
    }
}
