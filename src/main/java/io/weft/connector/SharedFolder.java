package io.weft.connector;

import java.util.HashSet;
import java.util.Set;

/** The folder of the stores that belong to no one reference, as the copies of lists and sequences do. */
public final class SharedFolder {
    /** Its name among the stores of the topology's references. */
    public static final String NAME = "shared";

    private final LoadContext context;
    private final Set<String> inUse = new HashSet<>();

    public SharedFolder(LoadContext references) {
        this.context = references.within(NAME);
    }

    /** For loading a store into this folder. */
    public LoadContext context() {
        return context;
    }

    /** Says that this run uses the store of that name. */
    public void keep(String name) {
        inUse.add(name);
    }

    public void removeUnused() {
        StoreFolders.removeIf(context.folder(), name -> !inUse.contains(name));
    }
}
