package io.weft.connector.file;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.weft.connector.RowOrder;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.format.PendingFile;
import io.weft.format.RowWriter;
import io.weft.merge.DrainRows;
import io.weft.plan.OutputPlan;
import io.weft.plan.Target;
import io.weft.support.FileFailures;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Writes the files of a bounded run once it has ended. All are complete before the first is renamed, and rows leave
 * their topic only after that, so a run that is cut short loses none: the next one writes them.
 */
public final class FileDrains implements Closeable {
    private static final int REPORT_EVERY = 4096;

    private final Progress progress;
    private final Closer closer = Closer.create();
    private final List<Drained> drained = new ArrayList<>();

    private record Drained(Path path, PendingFile file, Offsets offsets, Map<Integer, Long> ends) {}

    private interface MessageHandler {
        void accept(byte[] message) throws IOException;
    }

    public FileDrains(Progress progress) {
        this.progress = progress;
    }

    public void writeOutput(OutputPlan output, Target.File target, Offsets offsets) {
        DrainRows rows = new DrainRows(output.type());
        try (Step step = progress.begin("Writing " + output.name())) {
            PendingFile file = closer.register(new PendingFile(target.path()));
            try (RowWriter writer = target.rows().open(file.stream());
                    RowOrder order = new RowOrder(
                            output,
                            requireNonNull(target.path().toAbsolutePath().getParent()),
                            row -> writer.writeEncoded(target.rows().encode(row)))) {
                Map<Integer, Long> ends = read(offsets, step, message -> {
                    Object[] row = rows.decode(message);
                    if (row == null) {
                        throw otherFields(output);
                    }
                    order.add(row);
                });
                order.finish();
                drained.add(new Drained(target.path(), file, offsets, ends));
            }
            file.seal();
            step.complete();
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + target.path(), failure);
        }
    }

    /** @param append whether the file's rejects still stand, as they do when their records will not be read again */
    public void writeRejects(Path path, Offsets offsets, boolean append) {
        try (Step step = progress.begin("Writing rejects")) {
            PendingFile file = closer.register(new PendingFile(path));
            OutputStream stream = file.stream();
            if (append && Files.exists(path)) {
                Files.copy(path, stream);
            }
            Map<Integer, Long> ends = read(offsets, step, message -> {
                stream.write(message);
                stream.write('\n');
            });
            drained.add(new Drained(path, file, offsets, ends));
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + path, failure);
        }
    }

    /** Reads to the high watermark, since the last commit's markers may still be on their way. */
    private static Map<Integer, Long> read(Offsets offsets, Step step, MessageHandler handler) throws IOException {
        Map<Integer, Long> starts = offsets.starts();
        Map<Integer, Long> ends = offsets.highWatermarks();
        double total = Offsets.distance(starts, ends);
        try (RangeReader reader =
                new RangeReader(offsets.cluster(), offsets.topic().name())) {
            reader.read(starts, ends, record -> {
                try {
                    handler.accept(record.value());
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
                step.advance(1, record.offset() % REPORT_EVERY == 0 ? step.records() / total : step.fraction());
            });
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        return ends;
    }

    public void publish() {
        for (Drained each : drained) {
            try {
                each.file().publish();
            } catch (IOException failure) {
                throw FileFailures.cannot("write " + each.path(), failure);
            }
        }
        drained.forEach(each -> each.offsets().deleteBefore(each.ends()));
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }

    public static RunFailedException otherFields(OutputPlan output) {
        return new RunFailedException("An unfinished run left rows for the output '" + output.name()
                + "' that have other fields. Finish it with the earlier topology, or run with --from-beginning.");
    }
}
