package io.weft.connector.file;

import static java.util.Objects.requireNonNull;

import io.weft.connector.LocalOutput;
import io.weft.format.PendingFile;
import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.support.FileFailures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The rejects file, as JSON Lines. It appears whole when it is published. */
public final class RejectsFileOutput implements LocalOutput {
    private final Path path;
    private final boolean append;
    private @Nullable PendingFile file;

    /**
     * @param append whether the file's earlier rejects still stand. If they do not, they are replaced, and a run with no
     *     rejects removes the file.
     */
    public RejectsFileOutput(Path path, boolean append) {
        this.append = append;
        this.path = path;
    }

    @Override
    public void write(Message reject, @Nullable InputRecord origin) {
        try {
            if (file == null) {
                file = new PendingFile(path);
                if (append && Files.exists(path)) {
                    Files.copy(path, file.stream());
                }
            }
            OutputStream stream = file.stream();
            stream.write(requireNonNull(reject.value()));
            stream.write('\n');
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + path, failure);
        }
    }

    @Override
    public void publish() {
        try {
            if (file != null) {
                file.publish();
            } else if (!append) {
                Files.deleteIfExists(path);
            }
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + path, failure);
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
