package io.weft.runtime.streams;

import com.google.common.primitives.Longs;
import io.weft.merge.hold.HeldRecordStore;
import io.weft.merge.hold.StoredHeldRecord;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Keeps a task's held records in a Kafka Streams store with a changelog. The key is the id, as eight bytes. */
record HeldRecordChangelog(KeyValueStore<Bytes, byte[]> store) implements HeldRecordStore.Storage {
    @Override
    public StoredHeldRecord get(long id) {
        return StoredHeldRecord.decode(store.get(key(id)));
    }

    @Override
    public void put(long id, StoredHeldRecord record) {
        store.put(key(id), record.encode());
    }

    @Override
    public void delete(long id) {
        store.put(key(id), null);
    }

    @Override
    public void forEach(ObjLongConsumer<StoredHeldRecord> action) {
        try (KeyValueIterator<Bytes, byte[]> entries = store.all()) {
            entries.forEachRemaining(
                    entry -> action.accept(StoredHeldRecord.decode(entry.value), Longs.fromByteArray(entry.key.get())));
        }
    }

    private static Bytes key(long id) {
        return Bytes.wrap(Longs.toByteArray(id));
    }
}
