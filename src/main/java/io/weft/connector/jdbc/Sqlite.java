package io.weft.connector.jdbc;

import com.google.common.primitives.Longs;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import io.weft.support.FileFailures;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * SQLite, where a column's type is only a name. Weft goes by that name, and keeps dates as ISO text in UTC, as SQLite's
 * own functions do.
 */
public final class Sqlite extends Dialect {
    private static final String PREFIX = "jdbc:sqlite:";

    /** A numeric column keeps a fraction as a double, which is good for this many digits. */
    private static final int EXACT_DIGITS = 15;

    /** Having TEXT in its name, a column of this type keeps every digit. */
    static final String DECIMAL_TEXT = "DECIMAL_TEXT";

    private static final int BUSY = 5;
    private static final int LOCKED = 6;
    private static final Set<Integer> VALUE_FAULTS = Set.of(18, 19, 20);

    Sqlite() {}

    /** The file that the URL names, if it is SQLite's. */
    public static Optional<Path> file(String url) {
        return url.startsWith(PREFIX)
                ? Optional.of(Path.of(StringUtils.substringBefore(
                        url.substring(PREFIX.length()).replaceFirst("^file:", ""), '?')))
                : Optional.empty();
    }

    static void createFolder(String url) {
        file(url).map(Path::getParent).filter(Files::notExists).ifPresent(folder -> {
            try {
                Files.createDirectories(folder);
            } catch (IOException failure) {
                throw FileFailures.cannot("create " + folder, failure);
            }
        });
    }

    /** The same URL, with a relative path taken from beside that file. */
    public static String resolve(String url, Path beside) {
        return file(url)
                .map(file -> PREFIX
                        + (url.startsWith(PREFIX + "file:") ? "file:" : "")
                        + beside.resolveSibling(file).toAbsolutePath().normalize()
                        + (url.contains("?") ? url.substring(url.indexOf('?')) : ""))
                .orElse(url);
    }

    @Override
    public Product product() {
        return Product.SQLITE;
    }

    /** In double quotes, the name of a column that is not there would be taken for text. */
    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String columnType(Type type) {
        return switch (type.kind()) {
            case DECIMAL ->
                type instanceof Type.Decimal decimal && decimal.isFixed() && decimal.precision() <= EXACT_DIGITS
                        ? type.toString()
                        : type.toString().replace("DECIMAL", DECIMAL_TEXT);
            case TIME, TIMESTAMP, TIMESTAMPTZ -> type.toString();
            case VARCHAR, ARRAY, MAP, ROW -> "TEXT";
            default -> super.columnType(type);
        };
    }

    @Override
    String identityType() {
        return "INTEGER PRIMARY KEY AUTOINCREMENT";
    }

    @Override
    boolean rollsBackCreation() {
        return true;
    }

    /** Mode 1 is read-only, and so creates no file. */
    @Override
    Map<String, String> properties(Database.Access access) {
        return access == Database.Access.READ
                ? Map.of("open_mode", "1", "busy_timeout", "5000")
                : Map.of("busy_timeout", "5000", "jdbc.get_generated_keys", "false");
    }

    @Override
    int mostParameters() {
        return 32_766;
    }

    @Override
    Column column(ResultSetMetaData result, int index) throws SQLException {
        String name = result.getColumnTypeName(index).strip().toUpperCase(Locale.ROOT);
        Type type = switch (name) {
            case "NUMERIC", "DECIMAL", "NUMBER", "MONEY", DECIMAL_TEXT ->
                decimal(result.getPrecision(index), result.getScale(index));
            case "BOOLEAN", "BOOL" -> Type.BOOLEAN;
            case "DATE" -> Type.DATE;
            case "TIME" -> Type.TIME;
            case "DATETIME", "TIMESTAMP" -> Type.TIMESTAMP;
            case "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" -> Type.TIMESTAMPTZ;
            case "BLOB" -> Type.VARBINARY;
            default ->
                name.matches(".*\\bU?(TINY|SMALL|MEDIUM|BIG)?INT.*")
                        ? Type.BIGINT
                        : name.matches(".*(REAL|FLOA|DOUB).*") ? Type.DOUBLE : Type.VARCHAR;
        };
        // The driver says NUMERIC too of a column that has no type.
        boolean untyped = name.equals("NUMERIC") && type.equals(Type.DECIMAL);
        return new Column(new Field(result.getColumnLabel(index), type), untyped ? "" : name, Column.NANOSECONDS);
    }

    @Override
    @Nullable
    Object read(ResultSet result, int index, Column column) throws SQLException {
        Object value = result.getObject(index);
        if (value instanceof Double number
                && Double.isFinite(number)
                && column.type() instanceof Type.Decimal decimal
                && decimal.isFixed()) {
            BigDecimal shortest = Values.decimal(number);
            return shortest.scale() <= decimal.scale() ? shortest : shortest.round(new MathContext(EXACT_DIGITS));
        }
        return value;
    }

    @Override
    void check(Object value, Column column) {
        boolean lost = value instanceof BigDecimal decimal
                ? !column.typeName().equals(DECIMAL_TEXT)
                        && number(decimal) instanceof Double rounded
                        && (rounded.isInfinite() || Values.decimal(rounded).compareTo(decimal) != 0)
                : (value instanceof Double || value instanceof Float) && Double.isNaN(((Number) value).doubleValue());
        if (lost) {
            throw new BadValueException("SQLite cannot keep " + BadValueException.quote(Texts.format(value))
                    + " in a numeric column. One of type TEXT keeps it");
        }
    }

    private static Number number(BigDecimal decimal) {
        boolean whole = decimal.stripTrailingZeros().scale() <= 0
                && decimal.toBigInteger().bitLength() < Long.SIZE;
        return whole ? (Number) decimal.longValue() : (Number) decimal.doubleValue();
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value, Column column) throws SQLException {
        Object stored = value;
        if (value instanceof BigDecimal decimal) {
            stored = column.typeName().equals(DECIMAL_TEXT) ? decimal.toPlainString() : number(decimal);
        } else if (value instanceof Float) {
            stored = Values.convert(value, Type.DOUBLE);
        } else if (value instanceof Temporal) {
            stored = Texts.format(value).replace('T', ' ');
        }
        statement.setObject(index, stored);
    }

    @Override
    List<Object> spellings(Object key, Column column) {
        if (column.typeName().isEmpty() && key instanceof String text) {
            return Stream.<Object>concat(Stream.of(key), Stream.ofNullable(Longs.tryParse(text)))
                    .toList();
        } else if (!(key instanceof LocalDate || key instanceof LocalDateTime || key instanceof Instant)) {
            return List.of(key);
        }
        LocalDateTime time = (LocalDateTime) Values.convert(key, Type.TIMESTAMP);
        String iso = Texts.format(time);
        Set<Object> spellings = new LinkedHashSet<>();
        if (time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            spellings.add(time.toLocalDate().toString());
        }
        String nanos = iso.contains(".") ? iso : iso + ".";
        for (String digits : List.of(iso, StringUtils.rightPad(nanos, 23, '0'), StringUtils.rightPad(nanos, 26, '0'))) {
            for (String zone : List.of("", "Z", "+00:00")) {
                spellings.addAll(List.of(digits + zone, digits.replace('T', ' ') + zone));
            }
        }
        return List.copyOf(spellings);
    }

    /** Only in this form does SQLite search an index for the tuples. */
    @Override
    String tuples(List<Column> keys, int count) {
        return "SELECT * FROM (VALUES " + KeyList.plain(keys.size(), count) + ")";
    }

    @Override
    boolean ordersAlike(Column column) {
        return column.type().kind() == Kind.BIGINT;
    }

    @Override
    boolean findsText(Column column, String text) {
        return column.typeName().matches(".*(CHAR|CLOB|TEXT).*") && text.indexOf(0) < 0;
    }

    @Override
    boolean generatorFollowsInserts() {
        return true;
    }

    @Override
    boolean isOutage(SQLException failure) {
        return failure.getErrorCode() == BUSY || failure.getErrorCode() == LOCKED;
    }

    @Override
    boolean blamesValue(SQLException failure) {
        return VALUE_FAULTS.contains(failure.getErrorCode());
    }
}
