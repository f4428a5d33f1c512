package io.weft.store;

import java.nio.file.Path;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** RocksDB failed. Nothing is lost with a store, since it can be built again from its source. */
public final class StoreException extends RuntimeException {
    private final transient Path folder;
    private final boolean damaged;

    public StoreException(Path folder, RocksDBException cause) {
        super(
                "The store in " + folder + " failed: " + cause.getMessage()
                        + ". If the disk is full, make room and run again.",
                cause);
        this.folder = folder;
        this.damaged = cause.getStatus() != null && cause.getStatus().getCode() == Status.Code.Corruption;
    }

    /** Whether the store's files are corrupt, which building it again cures. */
    public boolean isDamaged() {
        return damaged;
    }

    public Path folder() {
        return folder;
    }
}
