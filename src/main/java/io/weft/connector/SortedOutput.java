package io.weft.connector;

import static java.util.Objects.requireNonNull;

import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.support.Retrier;
import io.weft.support.sort.DiskSort;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Applies an output's {@code orderBy}. It sorts the messages on disk by their keys, which {@link OutputPlan#sortKey} has made. */
public final class SortedOutput implements LocalOutput {
    private final LocalOutput output;
    private final int index;
    private final Retrier retrier;
    private final DiskSort sort;

    /** @param folder where the rows wait */
    public SortedOutput(LocalOutput output, int index, Path folder, Retrier retrier) {
        this.output = output;
        this.index = index;
        this.retrier = retrier;
        this.sort = new DiskSort(folder);
    }

    @Override
    public void write(Message message, @Nullable InputRecord origin) {
        sort.add(requireNonNull(message.key()), requireNonNull(message.value()));
    }

    @Override
    public void seal() {
        sort.forEach((key, row) -> {
            retrier.cancellation().throwIfCancelled();
            output.write(new Message(index, null, row), null);
        });
        output.seal();
    }

    @Override
    public void publish() {
        output.publish();
    }

    @Override
    public void close() throws IOException {
        try (output) {
            sort.close();
        }
    }
}
