package io.weft.format;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A cursor over the records of a file, in constant memory. */
public interface RowReader extends Closeable {
    /**
     * Moves to the next record, readable or not.
     *
     * @throws RunFailedException if the file cannot be read on from here; the message names file, line and remedy
     */
    boolean next() throws IOException;

    /**
     * A new row with the record's values.
     *
     * @throws BadValueException if this record is unreadable; the next ones may be fine
     */
    Object[] values();

    /**
     * Whether the record is readable and has a key that the filter excludes. A format that can tell this more cheaply
     * than by {@link #values} does so here. Answering false is always allowed.
     */
    default boolean isExcluded(KeyFilter filter, int[] keyFields) {
        return false;
    }

    /** The file that the record is in, or null if it is from no file. */
    default @Nullable Path file() {
        return null;
    }

    /** Where the record starts, from 1: its line, its row in a sheet, or its number in a binary file. */
    long line();

    /** The whole record for a reject, as UTF-8 text where the format has any. */
    byte[] original();

    /** How much of the file is read, from 0 to 1. */
    double progress();
}
