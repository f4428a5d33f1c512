package io.weft.connector.jdbc;

import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** MariaDB. Sessions are in UTC, and those that write are strict, so that no value is cut to fit. */
final class MariaDb extends Dialect {
    private static final String LACKS_TRANSACTIONS =
            "SELECT 1 FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine"
                    + " WHERE t.table_schema = ? AND t.table_name = ? AND e.transactions = 'NO'";

    private static final int MOST_DIGITS = 65;
    private static final int MOST_SCALE = 38;

    /** An index takes 3072 bytes, at four a character. */
    private static final int INDEXED_CHARACTERS = 700;

    /** A write conflict, too many connections, shutting down, a lock not given, a deadlock, a killed connection or statement. */
    private static final Set<Integer> OUTAGES = Set.of(1020, 1040, 1053, 1203, 1205, 1213, 1226, 1317, 1927, 1969);

    /** Data cut, text that the column's character set lacks, and a trigger's signal. */
    private static final Set<Integer> VALUE_FAULTS = Set.of(1265, 1267, 1270, 1271, 1300, 1366, 1644);

    @Override
    public Product product() {
        return Product.MARIADB;
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** FLOAT is read back with six digits only, and TIMESTAMP ends in 2038. */
    @Override
    public String columnType(Type type) {
        return switch (type.kind()) {
            case DECIMAL ->
                type instanceof Type.Decimal decimal
                                && decimal.isFixed()
                                && decimal.precision() <= MOST_DIGITS
                                && decimal.scale() <= MOST_SCALE
                        ? type.toString()
                        : "DECIMAL(65,30)";
            case REAL, DOUBLE -> "DOUBLE";
            case VARBINARY -> "LONGBLOB";
            case TIMESTAMP, TIMESTAMPTZ -> "DATETIME(6)";
            case VARCHAR, ARRAY, MAP, ROW -> "LONGTEXT";
            default -> super.columnType(type);
        };
    }

    @Override
    String tableOptions() {
        return " ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin";
    }

    @Override
    String identityType() {
        return "BIGINT AUTO_INCREMENT PRIMARY KEY";
    }

    @Override
    String keyDefinition(List<Field> keys) {
        return keys.stream()
                .map(key -> quote(key.name())
                        + (columnType(key.type()).startsWith("LONG")
                                ? "(" + INDEXED_CHARACTERS / keys.size() + ")"
                                : ""))
                .collect(Collectors.joining(", ", "KEY (", ")"));
    }

    /** A server could otherwise ask for any file of this machine. */
    @Override
    Map<String, String> properties(Database.Access access) {
        return Map.of("connectTimeout", "5000", "allowLocalInfile", "false", "yearIsDateType", "false");
    }

    @Override
    List<String> sessionStatements(Database.Access access) {
        return List.of(
                access == Database.Access.READ
                        ? "SET time_zone = '+00:00', net_write_timeout = 3600"
                        : "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'");
    }

    @Override
    List<String> idleLimitStatements(Duration limit) {
        return List.of("/*M! SET idle_transaction_timeout = " + limit.toSeconds() + " */");
    }

    @Override
    boolean hasTransactions(Connection connection, TableName table) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(LACKS_TRANSACTIONS)) {
            query.setString(1, table.schema() == null ? connection.getCatalog() : table.schema());
            query.setString(2, table.name());
            try (ResultSet found = query.executeQuery()) {
                return !found.next();
            }
        }
    }

    @Override
    int mostParameters() {
        return 65_535;
    }

    @Override
    List<String> catalogStatements(@Nullable String schema, Database.Access access) {
        return access == Database.Access.READ
                ? List.of(tablesQuery(schema))
                : List.of(tablesQuery(schema), LACKS_TRANSACTIONS);
    }

    private String tablesQuery(@Nullable String schema) {
        return "SHOW TABLES" + (schema == null ? "" : " FROM " + quote(schema));
    }

    @Override
    List<TableName> tables(Connection connection, @Nullable String schema) throws SQLException {
        List<TableName> tables = new ArrayList<>();
        try (Statement query = connection.createStatement();
                ResultSet found = query.executeQuery(tablesQuery(schema))) {
            while (found.next()) {
                tables.add(new TableName(schema, found.getString(1)));
            }
        }
        return tables;
    }

    @Override
    Column column(ResultSetMetaData result, int index) throws SQLException {
        Column column = super.column(result, index);
        Type type = switch (column.typeName()) {
            case "timestamp" -> Type.TIMESTAMPTZ;
            case "bit" -> result.getPrecision(index) == 1 ? Type.BOOLEAN : Type.BIGINT;
            default -> column.type();
        };
        return new Column(
                new Field(column.name(), type, column.field().trait()), column.typeName(), column.fractionDigits());
    }

    @Override
    @Nullable
    Object read(ResultSet result, int index, Column column) throws SQLException {
        return switch (column.type().kind()) {
            // BOOLEAN is a small number, which may be 2, and TIME is a duration, which may be 30 hours.
            case BOOLEAN -> result.getObject(index, Long.class);
            case TIME -> result.getString(index);
            case TIMESTAMP, TIMESTAMPTZ -> {
                Timestamp time = result.getTimestamp(index, utcCalendar());
                yield time == null ? null : Values.convert(time.toInstant(), column.type());
            }
            default -> super.read(result, index, column);
        };
    }

    /** Without it the driver goes through the JVM's zone, and shifts the hour that summer time skips. */
    @SuppressWarnings("JavaUtilDate")
    private static Calendar utcCalendar() {
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
        calendar.setGregorianChange(new Date(Long.MIN_VALUE));
        return calendar;
    }

    @Override
    void check(Object value, Column column) {
        if ((value instanceof Double || value instanceof Float) && !Double.isFinite(((Number) value).doubleValue())) {
            throw new BadValueException("MariaDB has no " + value);
        }
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value, Column column) throws SQLException {
        Object local = value instanceof Instant ? Values.convert(value, Type.TIMESTAMP) : value;
        statement.setObject(
                index,
                local instanceof Temporal
                        ? Texts.format(local).replace('T', ' ')
                        : local instanceof Float single ? (Object) single.doubleValue() : local);
    }

    @Override
    boolean ordersAlike(Column column) {
        return !Set.of("year", "bit").contains(column.typeName())
                && switch (column.type().kind()) {
                    case INT, BIGINT, DECIMAL, DATE, TIMESTAMP -> true;
                    default -> false;
                };
    }

    /** Other letters may be missing from the column's character set, which is an error there. */
    @Override
    boolean findsText(Column column, String text) {
        return column.typeName().matches("varchar|\\w*text") && StringUtils.isAsciiPrintable(text);
    }

    /** The date 0000-00-00 is read as null. */
    @Override
    boolean nullsAlike(Column column) {
        return !Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
                .contains(column.type().kind());
    }

    @Override
    boolean generatorFollowsInserts() {
        return true;
    }

    @Override
    String currentReadClause() {
        return " LOCK IN SHARE MODE";
    }

    @Override
    boolean isOutage(SQLException failure) {
        // The driver makes a "transient connection" failure of every error of the general state HY000.
        return OUTAGES.contains(failure.getErrorCode()) || (failure.getErrorCode() <= 0 && super.isOutage(failure));
    }

    @Override
    boolean blamesValue(SQLException failure) {
        return super.blamesValue(failure) || VALUE_FAULTS.contains(failure.getErrorCode());
    }
}
