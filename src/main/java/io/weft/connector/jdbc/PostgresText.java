package io.weft.connector.jdbc;


import io.weft.record.Texts;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;

/** Values in the text that PostgreSQL reads, as parameters and in COPY. */
final class PostgresText {
    /** The driver reads {@code infinity} as the greatest value of its class. */
    private static final Map<Object, String> INFINITE = Map.of(
            LocalDate.MAX,
            "infinity",
            LocalDateTime.MAX,
            "infinity",
            LocalDateTime.MAX.toInstant(ZoneOffset.UTC),
            "infinity",
            LocalDate.MIN,
            "-infinity",
            LocalDateTime.MIN,
            "-infinity",
            LocalDateTime.MIN.toInstant(ZoneOffset.UTC),
            "-infinity");

    private PostgresText() {}

    static boolean isInfinite(Object value) {
        return INFINITE.containsKey(value);
    }

    static void appendLine(Object[] row, StringBuilder text) {
        for (int index = 0; index < row.length; index++) {
            text.append(
                    row[index] == null
                            ? "\\N"
                            : literal(row[index])
                                    .replace("\\", "\\\\")
                                    .replace("\t", "\\t")
                                    .replace("\n", "\\n")
                                    .replace("\r", "\\r"));
            text.append(index == row.length - 1 ? '\n' : '\t');
        }
    }

    static String literal(Object value) {
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        } else if (value instanceof List<?> elements) {
            StringJoiner array = new StringJoiner(",", "{", "}");
            for (Object element : elements) {
                array.add(
                        element == null
                                ? "NULL"
                                : '"' + literal(element).replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            }
            return array.toString();
        }
        return value instanceof Temporal ? moment(value) : Texts.format(value);
    }

    /** ISO 8601 signs a year of five digits, and counts the year before 1 as 0. */
    private static String moment(Object value) {
        String text = INFINITE.get(value);
        if (text != null) {
            return text;
        }
        text = Texts.format(value);
        if (text.startsWith("-") || text.startsWith("0000")) {
            int end = text.indexOf('-', 1);
            return StringUtils.leftPad(String.valueOf(1 - Integer.parseInt(text.substring(0, end))), 4, '0')
                    + text.substring(end) + " BC";
        }
        return text.startsWith("+") ? text.substring(1) : text;
    }
}
