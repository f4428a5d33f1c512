package io.weft.store;

import com.google.common.primitives.Ints;
import io.weft.reference.KeyEncoding;
import java.util.Collections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a source's records into changes of a store. It is for one thread. */
public final class RowFeed {
    private final StoreLayout layout;
    private final RowSink sink;
    private final int[] keyFields;
    private final int[] idFields;
    private final KeyEncoding idEncoding;
    private final RowImage image = new RowImage();

    RowFeed(StoreLayout layout, RowSink sink) {
        this.layout = layout;
        this.sink = sink;
        this.keyFields = Ints.toArray(layout.keyFields());
        this.idFields = Ints.toArray(layout.idFields());
        this.idEncoding = new KeyEncoding(Collections.nCopies(idFields.length, false));
    }

    /**
     * @param offset in a file, the row's number
     * @param millis of a change event, when it happened
     */
    public void put(byte @Nullable [] kafkaKey, Object[] row, int partition, long offset, long millis) {
        image.partition = partition;
        image.offset = offset;
        boolean identified = identify(kafkaKey, row);
        if (!layout.keeps().test(row) || !layout.keyEncoding().write(row, keyFields, image.group.clear())) {
            // It can never match, but it still takes the place of the row that it follows.
            if (identified) {
                sink.remove(image.id);
            }
            return;
        }
        if (!identified && kafkaKey != null) {
            // With a null in its id it is distinct, but a tombstone must still find it.
            KeyEncoding.writePlace(partition, offset, image.id);
        }
        image.row.clear();
        if (layout.stamped()) {
            new Stamp(partition, offset, millis).write(image.row);
        }
        layout.codec().write(row, image.row);
        sink.put(image);
    }

    /** Removes the rows written under the Kafka key. */
    public void tombstone(byte @Nullable [] kafkaKey, long offset) {
        if (kafkaKey == null) {
            return;
        }
        KeyEncoding.writeSpelled(kafkaKey, image.owner.clear());
        if (idFields.length == 0) {
            sink.remove(image.owner);
        } else {
            sink.removeOwnedBy(image.owner, offset);
        }
    }

    /** Removes the row that a delete event describes, or failing that the rows of its Kafka key. */
    public void delete(byte @Nullable [] kafkaKey, Object[] old, long offset) {
        if (identify(kafkaKey, old)) {
            sink.remove(image.id);
        } else {
            tombstone(kafkaKey, offset);
        }
    }

    /** The id that {@link #put} would give the row. */
    Optional<byte[]> idOf(byte @Nullable [] kafkaKey, Object[] row) {
        return identify(kafkaKey, row) ? Optional.of(image.id.toArray()) : Optional.empty();
    }

    private boolean identify(byte @Nullable [] kafkaKey, Object[] row) {
        image.id.clear();
        image.owner.clear();
        if (kafkaKey != null) {
            KeyEncoding.writeSpelled(kafkaKey, image.owner);
        }
        if (idFields.length == 0) {
            image.id.put(image.owner.buffer(), 0, image.owner.size());
        } else if (!idEncoding.write(row, idFields, image.id)) {
            image.id.clear();
        }
        return image.id.size() > 0;
    }
}
