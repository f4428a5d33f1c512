package io.weft.runtime.local;

import com.google.common.collect.Lists;
import io.weft.merge.InputRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** Cuts the input's records into batches, and numbers its rows. Records that were not merged can be put back. */
final class InputBatches {
    private static final long BATCH_BYTES = 8 << 20;

    private final ChunkPipeline chunks;
    private final Deque<InputRecord> returned = new ArrayDeque<>();
    private Iterator<InputRecord> chunk = Collections.emptyIterator();
    private long index;

    InputBatches(ChunkPipeline chunks) {
        this.chunks = chunks;
    }

    boolean hasNext() {
        return !returned.isEmpty() || hasUnread();
    }

    /** Up to this many records, and fewer if they are large. */
    List<InputRecord> next(int most) {
        List<InputRecord> batch = new ArrayList<>();
        long now = System.currentTimeMillis();
        for (long bytes = 0; batch.size() < most && bytes < BATCH_BYTES && hasNext(); ) {
            InputRecord record =
                    returned.isEmpty() ? chunk.next().numbered(index++, !hasUnread(), now) : returned.remove();
            batch.add(record);
            bytes += record.size();
        }
        return batch;
    }

    /** These come next, before any that were put back earlier. */
    void putBack(List<InputRecord> records) {
        Lists.reverse(records).forEach(returned::addFirst);
    }

    private boolean hasUnread() {
        while (!chunk.hasNext()) {
            List<InputRecord> next = chunks.next();
            if (next == null) {
                return false;
            }
            chunk = next.iterator();
        }
        return true;
    }
}
