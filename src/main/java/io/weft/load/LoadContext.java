package io.weft.load;

import io.weft.failure.Patience;
import io.weft.progress.Progress;
import io.weft.store.StoreMemory;
import java.nio.file.Path;

/**
 * What loading any reference needs.
 *
 * @param folder holds a folder for each store of this topology
 */
public record LoadContext(Path folder, StoreMemory memory, Patience patience, Progress progress, int threads) {}
