package io.weft.format;

import java.io.Closeable;
import java.io.IOException;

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

    /** Where the record starts, from 1: its line, its row in a sheet, or its number in a binary file. */
    long line();

    /** The whole record for a reject, as UTF-8 text where the format has any. */
    byte[] original();

    /** How much of the file is read, from 0 to 1. */
    double progress();
}
