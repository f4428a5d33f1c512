package io.weft.connector.sequence;

import com.google.common.collect.Lists;
import io.weft.store.Checkpoint;
import io.weft.store.StoreMemory;
import io.weft.support.progress.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A trial's private copy of a sequence. Keys that are new get their numbers in the copy alone, because a claim in the
 * real sequence could never be taken back.
 */
public final class SequenceCopy implements Dictionary, AutoCloseable {
    private final List<String> fields;
    private final SequenceStore store;

    /** @param newFields the parts of the key, for a sequence that does not exist yet */
    public SequenceCopy(SequenceLog log, List<String> newFields, Path folder, StoreMemory memory) {
        this.fields = log.find().flatMap(log::definition).orElse(newFields);
        this.store = SequenceStore.open(folder, memory);
    }

    public void load(SequenceLog log, Step step) {
        if (log.find().isPresent()) {
            log.copyTo(store, step);
        }
    }

    @Override
    public List<String> fields() {
        return fields;
    }

    @Override
    public List<Optional<Long>> numbers(List<List<String>> keys) {
        return store.numbers(keys);
    }

    @Override
    public List<Optional<List<String>>> keys(List<String> numbers) {
        return store.keys(numbers);
    }

    @Override
    public synchronized void claim(List<List<String>> keys) {
        store.addClaims(Lists.transform(keys, SequenceRecord::claim), Checkpoint.NONE);
    }

    @Override
    public void close() {
        store.close();
    }
}
