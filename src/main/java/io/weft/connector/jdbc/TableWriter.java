package io.weft.connector.jdbc;

import com.google.common.collect.Lists;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches of rows in the caller's transaction. A batch that the database refuses is rolled back and halved until
 * the rows at fault stand alone, so their neighbours are written.
 */
public final class TableWriter {
    private static final Written PLAIN = new Written(null, null);

    private final Database database;
    private final Table table;
    private final RecordType from;
    private final @Nullable Upsert upsert;
    private final @Nullable Column id;

    /**
     * What became of a row.
     *
     * @param refusal why it was not written
     * @param id what the database gave it, if that is wanted
     */
    public record Written(
            @Nullable String refusal, @Nullable Object id) {}

    TableWriter(Database database, Table table, RecordType from, List<Integer> keys, @Nullable Column id) {
        this.database = database;
        this.table = table;
        this.from = from;
        this.upsert = keys.isEmpty() ? null : new Upsert(table, keys);
        this.id = id;
    }

    /** For the start of each transaction in which {@link #write} is called. */
    public static void begin(Connection connection, Dialect dialect) throws SQLException {
        for (String statement : dialect.writingStatements()) {
            Database.execute(connection, statement);
        }
    }

    /** Unlike TRUNCATE, this leaves the old rows for readers to see until the commit, on every database. */
    public void clear(Connection connection) throws SQLException {
        Database.execute(connection, table.clearStatement());
    }

    /** The outcome of each change, in order. */
    public List<Written> write(Connection connection, List<RowChange> changes) throws SQLException {
        Written[] outcomes = new Written[changes.size()];
        List<RowChange> fitted = new ArrayList<>(changes.size());
        List<Integer> places = new ArrayList<>(changes.size());
        for (int place = 0; place < outcomes.length; place++) {
            RowChange change = changes.get(place);
            try {
                if (change.delete() && upsert == null) {
                    throw new BadValueException("this is a delete, and the output no longer has 'upsert'");
                }
                fitted.add(new RowChange(table.fit(change.row(), from), change.delete()));
                places.add(place);
            } catch (BadValueException misfit) {
                outcomes[place] = new Written(misfit.getMessage(), null);
            }
        }
        List<Written> written = new ArrayList<>(fitted.size());
        if (!fitted.isEmpty()) {
            attempt(connection, fitted, written);
        }
        for (int i = 0; i < written.size(); i++) {
            outcomes[places.get(i)] = written.get(i);
        }
        return List.of(outcomes);
    }

    private void attempt(Connection connection, List<RowChange> changes, List<Written> written) throws SQLException {
        Savepoint before = connection.setSavepoint();
        SQLException refusal = null;
        try {
            written.addAll(apply(connection, changes));
        } catch (SQLException failure) {
            if (!table.dialect().blamesValue(Database.root(failure))) {
                throw failure;
            }
            refusal = failure;
            connection.rollback(before);
        }
        if (table.dialect().product() != Dialect.Product.OTHER) {
            connection.releaseSavepoint(before);
        }
        if (refusal != null && changes.size() == 1) {
            written.add(new Written(database.reason(refusal), null));
        } else if (refusal != null) {
            attempt(connection, changes.subList(0, changes.size() / 2), written);
            attempt(connection, changes.subList(changes.size() / 2, changes.size()), written);
        }
    }

    private List<Written> apply(Connection connection, List<RowChange> changes) throws SQLException {
        List<Object[]> rows = Lists.transform(changes, RowChange::row);
        if (upsert == null && id != null) {
            return table.dialect().insertReturning(connection, table, rows, id).stream()
                    .map(given -> new Written(null, given))
                    .toList();
        }
        table.load(connection, upsert == null ? rows : upsert.changePresent(connection, changes));
        if (upsert == null || id == null) {
            return Collections.nCopies(changes.size(), PLAIN);
        }
        List<Written> written = new ArrayList<>();
        for (RowChange change : changes) {
            written.add(change.delete() ? PLAIN : new Written(null, upsert.select(connection, change.row(), id)));
        }
        return written;
    }

    /** Whether an upsert would have to search the whole table for each row. */
    public boolean lacksIndex(Connection connection) throws SQLException {
        return upsert != null && !upsert.isIndexed(connection);
    }

    List<String> statements() {
        if (upsert == null) {
            return List.of(
                    id == null
                            ? table.loadStatement()
                            : table.insertStatement() + " RETURNING "
                                    + table.dialect().quote(id.name()));
        }
        return Stream.concat(upsert.statements(id), Stream.of(table.loadStatement()))
                .toList();
    }
}
