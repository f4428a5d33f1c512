package io.weft.runtime;

import io.weft.support.FileFailures;
import io.weft.support.RunFailedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * What Weft keeps on local disk. Each part is locked by the process that uses it.
 *
 * <pre>
 * broker/data/               the embedded broker's topics
 * topologies/NAME/stores/    one RocksDB store for each reference
 * topologies/NAME/streams/   Kafka Streams' own state
 * topologies/NAME/native/    RocksDB's library
 * topologies/NAME/           instance-id, its name in the consumer group, or unfinished-run, what a killed run left
 * </pre>
 */
public record StateDirectory(Path root) {
    /** A folder that is this process's alone until it is closed, or the process ends in any way. */
    public record Claim(Path folder, FileChannel lock) implements Closeable {
        /** Deletes what can be built again. */
        public void clear() throws IOException {
            for (Path part : List.of(stores(), streams())) {
                FileUtils.deleteDirectory(part.toFile());
            }
        }

        public Path stores() {
            return folder.resolve("stores");
        }

        public Path streams() {
            return folder.resolve("streams");
        }

        @Override
        public void close() throws IOException {
            lock.close();
        }
    }

    public Claim broker() {
        return claim(
                root.resolve("broker"),
                "Another weft command is using the embedded broker in " + root
                        + ". Wait for it, or give this one its own --state-dir. To use a running 'weft broker', give --bootstrap-server.");
    }

    public Claim topology(String name) {
        return claim(
                root.resolve("topologies").resolve(name),
                "'" + name + "' is already running with the state directory " + root
                        + ". Stop it, or give this one its own --state-dir.");
    }

    private static Claim claim(Path folder, String refusal) {
        try {
            FileChannel file = FileChannel.open(
                    Files.createDirectories(folder).resolve("lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            if (!lock(file)) {
                file.close();
                throw new RunFailedException(refusal);
            }
            return new Claim(folder, file);
        } catch (IOException failure) {
            throw FileFailures.cannot("use " + folder + " for state (see --state-dir)", failure);
        }
    }

    private static boolean lock(FileChannel file) throws IOException {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException heldHere) {
            return false;
        }
    }
}
