package io.weft.runtime.local;

import io.weft.merge.ListStores;
import io.weft.merge.Workers;
import io.weft.reference.Arrivals;
import java.io.Closeable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The references and lists of a local run, ready to be asked. */
public interface Lookups extends Closeable {
    /** One pool for each reference. */
    List<Workers> workers();

    ListStores lists();

    /** Announces the rows that arrive during the run. Null if none can, and then {@code missing} applies at once. */
    default @Nullable Arrivals arrivals() {
        return null;
    }

    /** Returns once every store has all the changes that were visible when it was called. */
    default void catchUp() {}

    /** Throws the failure of any thread that keeps a store current. */
    default void throwIfFailed() {}
}
