package io.weft.load;

import io.weft.failure.Patience;
import io.weft.plan.ReferencePlan;
import io.weft.progress.Progress;
import io.weft.reference.GroupKey;
import io.weft.store.StoreMemory;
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
        Patience patience,
        Progress progress,
        int threads,
        Function<ReferencePlan, Optional<Predicate<GroupKey>>> askedKeys) {
    LoadContext within(String name) {
        return new LoadContext(folder.resolve(name), memory, patience, progress, threads, askedKeys);
    }
}
