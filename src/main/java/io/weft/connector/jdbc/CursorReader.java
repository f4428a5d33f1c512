package io.weft.connector.jdbc;

import io.weft.format.RowReader;
import io.weft.record.BadValueException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Streams the rows of a selection, in constant memory. */
final class CursorReader implements RowReader {
    private static final int FIRST_FETCH = 32;
    private static final int LARGEST_FETCH = 5000;
    private static final long FETCH_BYTES = 16 << 20;

    private final Database database;
    private final Connection connection;
    private final ResultSet result;
    private final ResultRows rows;
    private long number;
    private long widest;
    private boolean failed;

    CursorReader(Selection selection) {
        this.database = selection.source().database();
        try {
            this.connection = database.connect(Database.Access.READ);
        } catch (SQLException failure) {
            throw database.failure(failure);
        }
        try {
            PreparedStatement statement = connection.prepareStatement(selection.sql());
            statement.setFetchSize(FIRST_FETCH);
            selection.bind(statement);
            this.result = statement.executeQuery();
            this.rows = selection.rows(result);
        } catch (SQLException failure) {
            close();
            throw database.failure(failure);
        }
    }

    @Override
    public boolean next() {
        try {
            if (++number % LARGEST_FETCH == FIRST_FETCH) {
                // Fetch as many rows as fit in FETCH_BYTES, going by the widest row so far.
                result.setFetchSize((int) Math.max(1, Math.min(LARGEST_FETCH, FETCH_BYTES / (widest + 1))));
            }
            return result.next();
        } catch (SQLException failure) {
            throw database.failure(failure);
        }
    }

    @Override
    public Object[] values() {
        try {
            Object[] row = rows.read();
            long width = 0;
            for (Object value : row) {
                width += value instanceof String text
                        ? text.length()
                        : value instanceof byte[] bytes ? bytes.length : Long.BYTES;
            }
            widest = Math.max(widest, width);
            failed = false;
            return row;
        } catch (BadValueException misfit) {
            failed = true;
            throw misfit;
        } catch (SQLException failure) {
            throw database.failure(failure);
        }
    }

    @Override
    public long line() {
        return number;
    }

    /**
     * Returns the row's text only if {@link #values} refused it. Otherwise a reject is made from the values, which
     * saves formatting every row.
     */
    @Override
    public byte[] original() {
        try {
            return failed ? rows.texts() : new byte[0];
        } catch (SQLException failure) {
            throw database.failure(failure);
        }
    }

    /** A cursor does not know its length. */
    @Override
    public double progress() {
        return 0;
    }

    @Override
    public void close() {
        Database.closeQuietly(connection);
    }
}
