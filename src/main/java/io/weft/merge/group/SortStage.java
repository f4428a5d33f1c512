package io.weft.merge.group;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.support.sort.DiskSort;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Groups by sorting on disk. A part is an entry under its group's key, and each of its items is one under the key and
 * the item, so neither many groups nor many distinct values of one group are ever in memory.
 */
public final class SortStage implements GroupStage, AutoCloseable {
    private final GroupLayout layout;

    private final DiskSort sort;
    private @Nullable Group open;
    private byte[] lastEntry = new byte[0];

    public SortStage(GroupLayout layout, Path folder) {
        this.layout = layout;

        this.sort = new DiskSort(folder);
    }

    @Override
    public void add(byte[] key, long offset, PartialAggregate part) {

        ByteSink value = new ByteSink().putUnsigned(offset);
        layout.codec().write(part.state(), value.put(1));
        sort.add(key, value.toArray());
        for (byte[] item : part.items()) {
            sort.add(
                    Bytes.concat(key, item),
                    new ByteSink().putUnsigned(key.length).put(0).toArray());
        }
    }

    /** Hands over each group once, in the order of their keys. */
    public void finish(Consumer<Group> output) {
        open = layout.isGrandTotal() ? new Group(new byte[0], 0, layout.newState()) : null;
        sort.forEach((entry, value) -> take(entry, new ByteSource(value), output));
        if (open != null) {
            output.accept(open);
        }
    }

    /** A group's parts sort before its items, since their key is a prefix of the items'. */
    private void take(byte[] entry, ByteSource value, Consumer<Group> output) {
        long offsetOrKeyLength = value.getUnsigned();
        if (value.get() == 0) {
            if (!Arrays.equals(entry, lastEntry)) {
                layout.include(
                        requireNonNull(open).state(), Arrays.copyOfRange(entry, (int) offsetOrKeyLength, entry.length));
            }
        } else {
            Object[] state = layout.codec().read(value);
            long lastOffset = offsetOrKeyLength;
            if (open != null && Arrays.equals(open.key(), entry)) {
                layout.combine(state, open.state());
                lastOffset = Math.max(lastOffset, open.lastOffset());
            } else if (open != null) {
                output.accept(open);
            }
            open = new Group(entry, lastOffset, state);
        }
        lastEntry = entry;
    }

    @Override
    public void close() {
        sort.close();
    }
}
