package io.weft.runtime.local;

import static java.util.Objects.requireNonNull;

import io.weft.merge.InputRecordCodec;
import io.weft.merge.hold.HeldRecordStore;
import io.weft.merge.hold.StoredHeldRecord;
import io.weft.plan.InputPlan;
import io.weft.support.sort.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** Keeps the held records of a local run in a temporary file. Only their positions are in the heap. */
final class SpilledHeldRecords implements HeldRecordStore.Storage, Closeable {
    private final InputRecordCodec codec;
    private final SpillFile file;

    /** Ids are given in rising order, so the order of insertion is that of the ids. */
    private final Map<Long, Long> positions = new LinkedHashMap<>();

    SpilledHeldRecords(InputPlan input, Path folder) {
        this.codec = new InputRecordCodec(input);
        this.file = new SpillFile(folder);
    }

    @Override
    public StoredHeldRecord get(long id) {
        return StoredHeldRecord.decode(file.read(requireNonNull(positions.get(id))), codec::read);
    }

    @Override
    public void put(long id, StoredHeldRecord record) {
        positions.put(id, file.append(record.encode(codec::write)));
    }

    @Override
    public void delete(long id) {
        positions.remove(id);
    }

    @Override
    public void forEach(ObjLongConsumer<StoredHeldRecord> action) {
        positions.keySet().forEach(id -> action.accept(get(id), id));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
