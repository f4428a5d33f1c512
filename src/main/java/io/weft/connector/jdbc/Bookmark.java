package io.weft.connector.jdbc;

import io.weft.support.RunFailedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * How far an output's topic has been written to its table. It moves in the same transaction as the rows, and only from
 * where the writer believes it to be, so no row is written twice by a restart, a zombie or another instance.
 */
public final class Bookmark {
    private static final String ROW = " WHERE topic_id = ? AND topic_partition = 0";

    private final OwnTable table;
    private final String topicId;

    public Bookmark(DatabaseTarget target, String topicId) {
        this.table = new OwnTable(
                target.database().dialect(),
                target.name().sibling("weft_offsets_v1"),
                "topic_id VARCHAR(64) NOT NULL, topic_partition INTEGER NOT NULL, topic VARCHAR(255) NOT NULL,"
                        + " next_offset DECIMAL(19) NOT NULL, PRIMARY KEY (topic_id, topic_partition)");
        this.topicId = topicId;
    }

    /** Creates what is absent, and commits. */
    public void ensure(Connection connection, String topic, long start) throws SQLException {
        table.ensure(connection);
        if (find(connection).isEmpty()) {
            try (PreparedStatement insert = Statements.prepare(connection, insert(), topicId, topic, start)) {
                insert.executeUpdate();
            } catch (SQLException failure) {
                // Another instance may have been quicker.
                Database.abandon(connection);
                if (!table.dialect().blamesValue(failure)) {
                    throw failure;
                }
            }
        }
        connection.commit();
    }

    /** The offset of the first row that is not written. */
    public long read(Connection connection) throws SQLException {
        return find(connection)
                .orElseThrow(() -> new RunFailedException("Something has deleted this run's row from the table "
                        + table.name() + ", so Weft cannot tell which rows are written. Run with --from-beginning."));
    }

    private Optional<Long> find(Connection connection) throws SQLException {
        try (PreparedStatement query = Statements.prepare(connection, select(), topicId);
                ResultSet row = query.executeQuery()) {
            return row.next() ? Optional.of(row.getLong(1)) : Optional.empty();
        }
    }

    /** False if it is no longer at {@code from}. Else it is locked until the transaction ends. */
    public boolean move(Connection connection, long from, long to) throws SQLException {
        try (PreparedStatement update = Statements.prepare(connection, update(), to, topicId, from)) {
            return update.executeUpdate() == 1;
        }
    }

    public List<String> statements() {
        return List.of(table.createStatement(), table.describeStatement(), insert(), select(), update());
    }

    private String insert() {
        return "INSERT INTO " + table.sql() + " VALUES (?, 0, ?, ?)";
    }

    private String select() {
        return "SELECT next_offset FROM " + table.sql() + ROW;
    }

    private String update() {
        return "UPDATE " + table.sql() + " SET next_offset = ?" + ROW + " AND next_offset = ?";
    }
}
