package io.weft.connector;

import io.weft.plan.ReferencePlan;
import io.weft.reference.JoinKey;
import io.weft.store.StoreMemory;
import io.weft.support.Retrier;
import io.weft.support.progress.Progress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What loading any reference needs.
 *
 * @param folder holds a folder for each store of this topology
 * @param askedKeys for a reference file, a test that passes every key that the run can ask for, if that is known
 */
public record LoadContext(
        Path folder,
        StoreMemory memory,
        Retrier retrier,
        Progress progress,
        int threads,
        Function<ReferencePlan, Optional<Predicate<JoinKey>>> askedKeys) {
    public LoadContext within(String name) {
        return new LoadContext(folder.resolve(name), memory, retrier, progress, threads, askedKeys);
    }
}
