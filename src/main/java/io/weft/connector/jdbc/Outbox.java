package io.weft.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import io.weft.record.Type;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka must hear of rows once they are committed: their generated ids, or that they were refused. A note commits with
 * its row and is deleted once it is sent, so a crash between the two loses none.
 */
public final class Outbox {
    private static final int PAGE = 5000;
    private static final List<Note> LOCK = List.of(new Note("lock", 0, "", ""));

    private final OwnTable table;
    private final String recipient;

    /** A note about the row at that offset of an output's topic. */
    public record Note(String topicId, long offset, String subject, String detail) {}

    /** Sends notes on. It may be given one again after a crash. */
    public interface Courier {
        /** False leaves the notes where they are. */
        boolean deliver(List<Note> notes);
    }

    /** @param recipient tells these notes from others in the same table */
    public Outbox(DatabaseTarget target, String recipient) {
        Dialect dialect = target.database().dialect();
        String text = dialect.types().columnType(Type.VARCHAR);
        this.table = new OwnTable(
                dialect,
                target.name().sibling("weft_outbox_v1"),
                "recipient VARCHAR(64) NOT NULL, topic_id VARCHAR(64) NOT NULL, row_offset DECIMAL(19) NOT NULL, subject "
                        + text + ", detail " + text + ", PRIMARY KEY (recipient, topic_id, row_offset)");
        this.recipient =
                Hashing.sha256().hashString(recipient, UTF_8).toString().substring(0, 32);
    }

    /** Creates the table if it is absent, and commits. */
    public void ensure(Connection connection) throws SQLException {
        table.ensure(connection);
    }

    public void add(Connection connection, List<Note> notes) throws SQLException {
        if (notes.isEmpty()) {
            return;
        }
        try (PreparedStatement insert = connection.prepareStatement(insert())) {
            for (Note note : notes) {
                bindKey(insert, note);
                insert.setString(4, escaped(note.subject()));
                insert.setString(5, escaped(note.detail()));
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    /** Hands over the committed notes in order, a page at a time. No transaction is open meanwhile, or afterwards. */
    public void empty(Connection connection, Courier courier) throws SQLException {
        for (List<Note> notes = page(connection);
                !notes.isEmpty() && courier.deliver(notes);
                notes = page(connection)) {
            remove(connection, notes);
            connection.commit();
        }
    }

    /**
     * Keeps every other caller of this method waiting until the transaction ends, and hands over the committed notes, which
     * stay in the table. It must come before the transaction adds any note.
     */
    void lockAndRead(Connection connection, Courier courier) throws SQLException {
        // In every database, inserting a key locks it until the transaction ends, even if its row is deleted again.
        add(connection, LOCK);
        remove(connection, LOCK);
        try (PreparedStatement query =
                Statements.prepare(connection, select() + table.dialect().currentReadClause(), recipient)) {
            query.setFetchSize(PAGE);
            try (ResultSet rows = query.executeQuery()) {
                for (List<Note> notes = nextPage(rows);
                        !notes.isEmpty();
                        notes = notes.size() < PAGE ? List.of() : nextPage(rows)) {
                    courier.deliver(notes);
                }
            }
        }
    }

    private void remove(Connection connection, List<Note> notes) throws SQLException {
        try (PreparedStatement delete = connection.prepareStatement(delete())) {
            for (Note note : notes) {
                bindKey(delete, note);
                delete.addBatch();
            }
            delete.executeBatch();
        }
    }

    private List<Note> page(Connection connection) throws SQLException {
        List<Note> notes;
        String limit = table.dialect().product() == Dialect.Product.OTHER ? "" : " LIMIT " + PAGE;
        try (PreparedStatement query = Statements.prepare(connection, select() + limit, recipient)) {
            query.setMaxRows(PAGE);
            try (ResultSet rows = query.executeQuery()) {
                notes = nextPage(rows);
            }
        }
        connection.commit();
        return notes;
    }

    private static List<Note> nextPage(ResultSet rows) throws SQLException {
        List<Note> notes = new ArrayList<>();
        while (notes.size() < PAGE && rows.next()) {
            notes.add(new Note(
                    rows.getString(1), rows.getLong(2), unescaped(rows.getString(3)), unescaped(rows.getString(4))));
        }
        return notes;
    }

    /** A note may quote the very character that the database refused. */
    private static String escaped(String text) {
        return StringEscapeUtils.escapeJava(text);
    }

    private static String unescaped(@Nullable String text) {
        return StringEscapeUtils.unescapeJava(requireNonNullElse(text, ""));
    }

    private void bindKey(PreparedStatement statement, Note note) throws SQLException {
        statement.setString(1, recipient);
        statement.setString(2, note.topicId());
        statement.setLong(3, note.offset());
    }

    public List<String> statements() {
        return List.of(table.createStatement(), table.describeStatement(), insert(), select(), delete());
    }

    private String insert() {
        return "INSERT INTO " + table.sql() + " VALUES (?, ?, ?, ?, ?)";
    }

    private String select() {
        return "SELECT topic_id, row_offset, subject, detail FROM " + table.sql()
                + " WHERE recipient = ? ORDER BY topic_id, row_offset";
    }

    private String delete() {
        return "DELETE FROM " + table.sql() + " WHERE recipient = ? AND topic_id = ? AND row_offset = ?";
    }
}
