package io.weft.runtime.local;

import io.weft.connector.LocalRunContext;
import io.weft.merge.Destination;
import io.weft.merge.group.Group;
import io.weft.merge.group.GroupStage;
import io.weft.merge.group.GroupWriter;
import io.weft.runtime.GroupStaging;
import io.weft.support.progress.Step;
import io.weft.support.sort.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Gathers the partial aggregates of one grouped output on disk, and gives each group once when the input has ended. */
final class LocalGroups implements Closeable {
    private final String name;
    private final GroupWriter writer;
    private final GroupStaging staging;
    private final LocalRunContext context;

    /** Keys and partial aggregates take turns. A database's staging reads them again from the start after an outage. */
    private final SpillFile spilled;

    LocalGroups(int index, List<Destination> destinations, GroupStaging staging, LocalRunContext context) {
        this.name = context.plan().outputs().get(index).name();
        this.writer = new GroupWriter(context.plan(), index, destinations);
        this.staging = staging;
        this.context = context;
        this.spilled = new SpillFile(staging.folder());
    }

    GroupWriter writer() {
        return writer;
    }

    void add(byte[] key, byte[] part) {
        spilled.append(key);
        spilled.append(part);
    }

    /** Hands over each group, in the order of their keys. */
    void finish(Consumer<Group> groups) {
        try (Step step = context.progress().begin("Grouping " + name)) {
            context.retrier().retry(() -> {
                staging.group(writer.layout(), stage -> replay(stage, step), groups);
                return true;
            });
            step.complete();
        }
    }

    private void replay(GroupStage stage, Step step) {
        for (SpillFile.Cursor parts = spilled.cursor(); parts.hasNext(); ) {
            context.retrier().cancellation().throwIfCancelled();
            stage.add(parts.next(), 0, writer.layout().decode(parts.next()));
            step.advance(0, parts.progress());
        }
    }

    @Override
    public void close() throws IOException {
        spilled.close();
    }
}
