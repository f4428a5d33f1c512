package io.weft.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.copy.CopyIn;

/** PostgreSQL. Values go as text of no stated type, so that the server reads each as its column's type. */
final class Postgres extends Dialect {
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private static final Map<String, Type> ELEMENTS = Map.of(
            "_bool",
            Type.BOOLEAN,
            "_int2",
            Type.INT,
            "_int4",
            Type.INT,
            "_int8",
            Type.BIGINT,
            "_numeric",
            Type.DECIMAL,
            "_float8",
            Type.DOUBLE,
            "_text",
            Type.VARCHAR,
            "_varchar",
            Type.VARCHAR,
            "_uuid",
            Type.VARCHAR);

    /** COPY passes rules by, and refuses views and tables with row security. */
    private static final String TAKES_COPY =
            "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND NOT relhasrules AND NOT relrowsecurity";

    private static final String MOVABLE_SEQUENCE = "SELECT seqrelid::regclass::text FROM pg_sequence"
            + " WHERE seqrelid = pg_get_serial_sequence(?, ?)::regclass AND seqincrement > 0 AND seqmax > ?"
            + " AND has_sequence_privilege(seqrelid, 'SELECT') AND has_sequence_privilege(seqrelid, 'UPDATE')";
    private static final String ADVANCE_SEQUENCE =
            "SELECT setval(?::regclass, ?) FROM SEQUENCE WHERE last_value - (NOT is_called)::int < ?";

    private static final int COPY_CHARACTERS = 1 << 16;

    @Override
    public Product product() {
        return Product.POSTGRESQL;
    }

    @Override
    public String columnType(Type type) {
        return switch (type.kind()) {
            case DECIMAL -> type.toString();
            case VARCHAR -> "TEXT";
            case VARBINARY -> "BYTEA";
            case ARRAY, MAP, ROW -> "JSONB";
            default -> super.columnType(type);
        };
    }

    @Override
    boolean rollsBackCreation() {
        return true;
    }

    /** With binary transfer, some types change their spelling once a statement has run five times. */
    @Override
    Map<String, String> properties(Database.Access access) {
        return Map.of(
                "ApplicationName",
                "weft",
                "connectTimeout",
                "5",
                "loginTimeout",
                "10",
                "tcpKeepAlive",
                "true",
                "binaryTransfer",
                "false");
    }

    @Override
    List<String> sessionStatements(Database.Access access) {
        return List.of("SET TIME ZONE 'UTC'");
    }

    /**
     * A deferred constraint would fail the commit and not the row. A plan made while the table was empty would go on
     * scanning it for each upsert as it grows.
     */
    @Override
    List<String> writingStatements() {
        return List.of("SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL enable_seqscan = off; SET LOCAL jit = off");
    }

    @Override
    List<String> idleLimitStatements(Duration limit) {
        return List.of("SET idle_in_transaction_session_timeout = " + limit.toMillis());
    }

    @Override
    int mostParameters() {
        return Short.MAX_VALUE;
    }

    @Override
    List<String> catalogStatements(@Nullable String schema, Database.Access access) {
        return access == Database.Access.READ ? List.of(tablesQuery(schema)) : List.of(tablesQuery(schema), TAKES_COPY);
    }

    private static String tablesQuery(@Nullable String schema) {
        return "SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
                + " WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND "
                + (schema == null
                        ? "pg_table_is_visible(c.oid) AND n.nspname <> 'pg_catalog'"
                        : "lower(n.nspname) = lower(?) ORDER BY n.nspname <> ?");
    }

    @Override
    List<TableName> tables(Connection connection, @Nullable String schema) throws SQLException {
        List<TableName> tables = new ArrayList<>();
        try (PreparedStatement query = connection.prepareStatement(tablesQuery(schema))) {
            if (schema != null) {
                query.setString(1, schema);
                query.setString(2, schema);
            }
            try (ResultSet found = query.executeQuery()) {
                while (found.next()) {
                    tables.add(new TableName(schema == null ? null : found.getString(1), found.getString(2)));
                }
            }
        }
        return tables;
    }

    @Override
    Column column(ResultSetMetaData result, int index) throws SQLException {
        String typeName = result.getColumnTypeName(index);
        Field field = super.column(result, index).field();
        Type type = switch (typeName) {
            case "timestamptz" -> Type.TIMESTAMPTZ;
            case "timetz", "money", "bit" -> Type.VARCHAR;
            case "oid" -> Type.BIGINT;
            default -> ELEMENTS.containsKey(typeName) ? new Type.ArrayOf(ELEMENTS.get(typeName)) : field.type();
        };
        return new Column(new Field(field.name(), type, field.trait()), typeName, fractionDigits(result, index));
    }

    @Override
    @Nullable
    Object read(ResultSet result, int index, Column column) throws SQLException {
        if (column.type().kind() == Kind.DECIMAL) {
            // As text, NaN is a value that does not fit and not a failure of the driver.
            String text = result.getString(index);
            return text == null ? null : Texts.parse(text, Type.DECIMAL);
        } else if (column.type().kind() == Kind.TIMESTAMPTZ) {
            OffsetDateTime time = result.getObject(index, OffsetDateTime.class);
            // The offset of an infinite one would take it beyond the years that a date can have.
            return time == null
                    ? null
                    : (PostgresText.isInfinite(time.toLocalDateTime())
                                    ? time.withOffsetSameLocal(ZoneOffset.UTC)
                                    : time)
                            .toInstant();
        } else if (column.type().kind() != Kind.ARRAY) {
            return super.read(result, index, column);
        }
        Array array = result.getArray(index);
        return array == null
                ? null
                : Stream.of((Object[]) array.getArray())
                        .map(element ->
                                element instanceof Short || element instanceof UUID ? element.toString() : element)
                        .toList();
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value, Column column) throws SQLException {
        statement.setObject(index, value == null ? null : PostgresText.literal(value), Types.OTHER);
    }

    /**
     * The statement is planned anew each time. A plan that is kept takes the array for a short one, and where there is no
     * index it would compare each row with every key.
     */
    static void bindArray(PreparedStatement statement, int index, List<Object> values) throws SQLException {
        statement.unwrap(PGStatement.class).setPrepareThreshold(0);
        statement.setObject(index, PostgresText.literal(values), Types.OTHER);
    }

    @Override
    List<Object> spellings(Object key, Column column) {
        boolean impossible = key instanceof String text
                && (text.indexOf(0) >= 0
                        || (column.typeName().equals("uuid")
                                && !UUID_TEXT.matcher(text).matches()));
        return impossible ? List.of() : List.of(key);
    }

    /** A plain list of tuples becomes nested ORs, which overflow the server's stack at some thousands. */
    @Override
    String tuples(List<Column> keys, int count) {
        String tuple = keys.stream()
                .map(key -> "CAST(? AS " + castType(key) + ")")
                .collect(Collectors.joining(", ", "(", ")"));
        return "VALUES " + StringUtils.repeat(tuple, ", ", count);
    }

    private String castType(Column column) {
        if (column.type().kind() != Kind.VARCHAR) {
            return columnType(column.type());
        }
        return column.typeName().startsWith("\"") ? column.typeName() : quote(column.typeName());
    }

    @Override
    boolean ordersAlike(Column column) {
        return !column.typeName().equals("oid")
                && switch (column.type().kind()) {
                    case BOOLEAN, INT, BIGINT, DECIMAL, DATE, TIMESTAMP, TIMESTAMPTZ -> true;
                    default -> false;
                };
    }

    @Override
    boolean findsText(Column column, String text) {
        return Set.of("text", "varchar").contains(column.typeName()) && text.indexOf(0) < 0;
    }

    @Override
    String loadStatement(Table table) {
        return "COPY " + table.sql() + " (" + table.columnList() + ") FROM STDIN";
    }

    @Override
    void load(Connection connection, Table table, List<Object[]> rows) throws SQLException {
        if (!takesCopy(connection, table)) {
            // Like COPY, this may write an identity column that is GENERATED ALWAYS.
            table.insert(connection, table.insertStatement(" OVERRIDING SYSTEM VALUE"), rows);
            return;
        }
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(loadStatement(table));
        StringBuilder text = new StringBuilder();
        for (Iterator<Object[]> each = rows.iterator(); each.hasNext(); ) {
            PostgresText.appendLine(each.next(), text);
            if (text.length() >= COPY_CHARACTERS || !each.hasNext()) {
                byte[] bytes = text.toString().getBytes(UTF_8);
                copy.writeToCopy(bytes, 0, bytes.length);
                text.setLength(0);
            }
        }
        copy.endCopy();
    }

    private static boolean takesCopy(Connection connection, Table table) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(TAKES_COPY)) {
            query.setString(1, table.sql());
            try (ResultSet found = query.executeQuery()) {
                return found.next();
            }
        }
    }

    @Override
    List<@Nullable Object> insertReturning(Connection connection, Table table, List<Object[]> rows, Column id)
            throws SQLException {
        List<@Nullable Object> ids = new ArrayList<>();
        try (PreparedStatement insert =
                connection.prepareStatement(table.insertStatement(), new String[] {id.name()})) {
            for (Object[] row : rows) {
                table.bind(insert, row);
                insert.addBatch();
            }
            int[] counts = insert.executeBatch();
            try (ResultSet given = insert.getGeneratedKeys()) {
                for (int count : counts) {
                    // A trigger may have skipped the row.
                    ids.add(count != 0 && given.next() ? read(given, 1, id) : null);
                }
            }
        }
        return ids;
    }

    @Override
    void advanceGenerator(Connection connection, Table table, Column id, long past) throws SQLException {
        try (PreparedStatement query = OwnTable.prepare(connection, MOVABLE_SEQUENCE, table.sql(), id.name(), past);
                ResultSet sequence = query.executeQuery()) {
            if (sequence.next()) {
                String name = sequence.getString(1);
                try (PreparedStatement advance =
                        OwnTable.prepare(connection, ADVANCE_SEQUENCE.replace("SEQUENCE", name), name, past, past)) {
                    advance.execute();
                }
            }
        }
    }

    @Override
    List<String> generatorStatements() {
        return List.of(MOVABLE_SEQUENCE, ADVANCE_SEQUENCE);
    }

    /** Also a server that is starting, stopping or full, and a statement that it cancelled. */
    @Override
    boolean isOutage(SQLException failure) {
        return super.isOutage(failure) || isOfClass(failure, "57", "53", "40P01", "55P03", "25P03");
    }

    /** Also an error that a trigger raises, and a value too large for an index. */
    @Override
    boolean blamesValue(SQLException failure) {
        return super.blamesValue(failure) || isOfClass(failure, "P0001", "P0004", "54000");
    }
}
