package io.weft.store;

import static java.util.Objects.requireNonNull;

import io.weft.support.FileFailures;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** A store's files cannot be read or written. */
public final class StoreException extends RuntimeException {
    private final transient Path folder;
    private final boolean damaged;

    private StoreException(Path folder, String reason, boolean damaged, @Nullable Throwable cause) {
        super(
                "The store in " + folder + " failed: " + reason
                        + (damaged ? "." : ". If the disk is full, make room and run again."),
                cause);
        this.folder = folder;
        this.damaged = damaged;
    }

    public StoreException(Path folder, RocksDBException cause) {
        this(
                folder,
                String.valueOf(cause.getMessage()),
                cause.getStatus() != null && cause.getStatus().getCode() == Status.Code.Corruption,
                cause);
    }

    static StoreException of(Path folder, IOException cause) {
        return new StoreException(folder, FileFailures.reason(cause), false, cause);
    }

    static StoreException damaged(Path file, String how) {
        return new StoreException(
                requireNonNull(file.getParent()), file.getFileName() + " is damaged, as " + how, true, null);
    }

    /** Whether the store's files are corrupt, which building it again cures. */
    public boolean isDamaged() {
        return damaged;
    }

    public Path folder() {
        return folder;
    }
}
