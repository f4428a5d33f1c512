package io.weft.cli.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import io.weft.connector.xref.ListRecord;
import io.weft.record.BadValueException;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One list's rows of the table {@code xref(list, old_id, new_id)}. Other lists and tables in the file are left alone. */
record SqlitePairs(Path path, String list) implements PairFile {
    private static final int BATCH = 10_000;

    @Override
    public void read(Handler handler) throws IOException {

        try (Connection database = connect("ro")) {
            Map<String, Long> sizes = sizes(database);
            if (!sizes.isEmpty() && !sizes.containsKey(list)) {
                throw PairFile.badLine(
                        path.toString(),
                        "it has no rows of the list '" + list + "', only of " + String.join(", ", sizes.keySet()));
            }
            // NOT INDEXED returns the rows in the order of their insertion, so the last row of a repeated id wins.
            try (PreparedStatement query =
                    database.prepareStatement("SELECT old_id, new_id FROM xref NOT INDEXED WHERE list = ?")) {
                query.setString(1, list);
                try (ResultSet rows = query.executeQuery()) {
                    for (long number = 1; rows.next(); number++) {
                        handler.accept(pair(rows, number), number / (double) sizes.getOrDefault(list, 1L));
                    }
                }
            }
        } catch (SQLException failure) {
            throw failed("read", failure);
        }
    }

    private Map<String, Long> sizes(Connection database) throws SQLException {
        Map<String, Long> sizes = new LinkedHashMap<>();
        try (Statement query = database.createStatement();
                ResultSet rows = query.executeQuery("SELECT list, count(*) FROM xref GROUP BY list")) {
            while (rows.next()) {
                sizes.put(requireNonNullElse(rows.getString(1), ""), rows.getLong(2));
            }
        }
        if (sizes.containsKey("")) {
            throw PairFile.badLine(
                    path.toString(),
                    "'list' is empty in " + sizes.get("") + " of its rows, which may belong to this list");
        }
        return sizes;
    }

    private ListRecord.Entry pair(ResultSet rows, long number) throws SQLException {
        Object oldId = rows.getObject(1);
        Object newId = rows.getObject(2);
        try {
            if (oldId instanceof byte[] || newId instanceof byte[]) {
                throw new BadValueException("an id is text or a number, not a blob");
            }
            return ListRecord.Entry.of(oldId, newId);
        } catch (BadValueException bad) {
            throw PairFile.badLine(
                    path + ", row " + number + " of the list '" + list + "'", String.valueOf(bad.getMessage()));
        }
    }

    @Override
    public void write(Iterable<ListRecord.Entry> pairs) throws IOException {
        boolean keep = Files.exists(path);
        Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
        try (Connection database = connect("rwc")) {
            database.setAutoCommit(false);
            replace(database, pairs);
            database.commit();
            keep = true;
        } catch (SQLException failure) {
            throw failed("write", failure);
        } finally {
            if (!keep) {
                Files.deleteIfExists(path);
            }
        }
    }

    private void replace(Connection database, Iterable<ListRecord.Entry> pairs) throws SQLException {
        try (Statement create = database.createStatement()) {
            create.execute(
                    "CREATE TABLE IF NOT EXISTS xref (list TEXT NOT NULL, old_id TEXT NOT NULL, new_id TEXT NOT NULL, PRIMARY KEY (list, old_id))");
            requireText(create);
        }
        try (PreparedStatement delete = database.prepareStatement("DELETE FROM xref WHERE list = ?");
                PreparedStatement insert =
                        database.prepareStatement("INSERT INTO xref (list, old_id, new_id) VALUES (?, ?, ?)")) {
            delete.setString(1, list);
            delete.execute();
            for (List<ListRecord.Entry> batch : Iterables.partition(pairs, BATCH)) {
                for (ListRecord.Entry pair : batch) {
                    insert.setString(1, list);
                    insert.setString(2, pair.oldId());
                    insert.setString(3, pair.newId());
                    insert.addBatch();
                }
                insert.executeBatch();
            }
        }
    }

    /** Refuses an existing table with numeric id columns, in which SQLite would store 007 as 7. */
    private void requireText(Statement query) throws SQLException {
        try (ResultSet columns = query.executeQuery(
                "SELECT name, type FROM pragma_table_info('xref') WHERE lower(name) IN ('old_id', 'new_id')")) {
            while (columns.next()) {
                if (!columns.getString(2).matches("(?i)|.*(TEXT|CHAR|CLOB).*")) {
                    throw new RunFailedException(
                            "The column xref." + columns.getString(1) + " of " + path + " is " + columns.getString(2)
                                    + ", which would change an id such as 007. Make it TEXT, or export to a new file.");
                }
            }
        }
    }

    /** The path is given as a URI, so that the driver takes no part of the file's name for an option. */
    private Connection connect(String mode) throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + path.toUri() + "?mode=" + mode);
    }

    private RunFailedException failed(String action, SQLException failure) {
        return new RunFailedException(
                "Cannot " + action + " the table xref(list, old_id, new_id) of the SQLite file " + path + ": "
                        + failure.getMessage(),
                failure);
    }
}
