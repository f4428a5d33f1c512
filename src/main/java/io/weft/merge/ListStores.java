package io.weft.merge;

import io.weft.reference.list.ListView;
import java.util.function.BooleanSupplier;

/** The local copies of the lists that a topology reads, as its tasks use them. */
public interface ListStores {
    ListView view(String list);

    /** Looks old ids up in {@link #view}. */
    Workers readers(String list);

    /** Returns once the view has all that this topology has committed to the list so far, from any instance. */
    void awaitWrites(String list);

    /** As {@link #awaitWrites}, but it returns at once, with a way to ask whether that wait would be over. */
    BooleanSupplier watchWrites(String list);
}
