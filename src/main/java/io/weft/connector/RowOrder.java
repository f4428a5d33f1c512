package io.weft.connector;

import io.weft.plan.Ordering;
import io.weft.plan.OutputPlan;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.record.Frame;
import io.weft.record.RowCodec;
import io.weft.support.sort.DiskSort;
import io.weft.support.sort.OrderedBytes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands an output's rows on in the order of its {@code orderBy}: at once if it has none, and else by {@link #finish}. */
public final class RowOrder implements Closeable {
    private final List<Ordering> orderBy;
    private final RowCodec codec;
    private final Sink sink;
    private final @Nullable DiskSort sort;

    /** Where the rows go. */
    public interface Sink {
        void write(Object[] row) throws IOException;
    }

    /** @param folder where the rows wait */
    public RowOrder(OutputPlan output, Path folder, Sink sink) throws IOException {
        this.orderBy = output.orderBy();
        this.codec = new RowCodec(output.type());
        this.sink = sink;
        this.sort = orderBy.isEmpty() ? null : new DiskSort(folder);
    }

    public void add(Object[] row) throws IOException {
        if (sort == null) {
            sink.write(row);
            return;
        }
        Frame frame = new Frame(1).with(0, row);
        ByteSink key = new ByteSink();
        for (Ordering ordering : orderBy) {
            OrderedBytes.write(
                    ordering.expression().evaluate(frame), ordering.descending(), ordering.nullsFirst(), key);
        }
        sort.add(key.toArray(), codec.encode(row));
    }

    public void finish() throws IOException {
        if (sort != null) {
            sort.forEach((key, row) -> sink.write(codec.read(new ByteSource(row))));
        }
    }

    @Override
    public void close() throws IOException {
        if (sort != null) {
            sort.close();
        }
    }
}
