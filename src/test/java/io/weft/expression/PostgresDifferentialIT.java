package io.weft.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import io.weft.testing.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case gives PostgreSQL's value on every random row, or fails on exactly the rows that PostgreSQL fails on. */
class PostgresDifferentialIT {
    private static final List<Object[]> ROWS = RandomRows.of(Long.getLong("weft.seed", 20240229), 400);
    private static final int GROUP_SIZE = 7;
    private static final Scope SCOPE = Scope.of(
            new Scope.Pipe("t", 0, RandomRows.TYPE, List.of()), new Scope.Pipe("g", 1, RandomRows.TYPE, List.of(1)));
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final String FAILED = "failed: ";

    private static PostgresServer server;
    private static Connection connection;

    @BeforeAll
    static void load() throws IOException, SQLException {
        server = PostgresServer.create();
        connection = server.connect();
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "SET TIME ZONE 'UTC'; CREATE EXTENSION fuzzystrmatch; CREATE EXTENSION pgcrypto; CREATE TABLE sample ("
                            + RandomRows.COLUMNS.replace("day", "\"day\"") + ", PRIMARY KEY (id))");
            statement.execute("""
                    CREATE FUNCTION attempt(query TEXT, id INT) RETURNS TEXT LANGUAGE plpgsql AS $$
                    DECLARE result TEXT;
                    BEGIN
                        EXECUTE query INTO result USING id;
                        RETURN COALESCE(result, 'null');
                    EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
                        RETURN 'failed: ' || SQLERRM;
                    END $$""");
        }
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO sample VALUES (?" + ", ?".repeat(RandomRows.TYPE.size() - 1) + ")")) {
            for (Object[] row : ROWS) {
                for (int i = 0; i < row.length; i++) {
                    insert.setObject(i + 1, literal(row[i]), Types.OTHER);
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    @AfterAll
    static void stop() throws IOException, SQLException {
        if (server != null) {
            try (PostgresServer stopped = server) {
                connection.close();
            }
        }
    }

    static Stream<String> cases() throws IOException {
        return Resources.readLines(Resources.getResource(PostgresDifferentialIT.class, "postgres-cases.txt"), UTF_8)
                .stream()
                .filter(line -> !line.startsWith("#"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void agreesWithPostgres(String line) throws IOException, SQLException {
        boolean rounded = line.startsWith("~ ");
        List<String> spellings = Splitter.on(" => ").splitToList(rounded ? line.substring(2) : line);
        Expression expression = Expressions.compile(spellings.get(0), SCOPE);
        List<String> answers = ask(spellings.get(spellings.size() - 1), expression instanceof Aggregate);
        assertThat(answers)
                .as("answers that are values")
                .anyMatch(answer -> !answer.startsWith(FAILED) && !answer.equals("null"));
        for (int id = 0; id < ROWS.size(); id++) {
            String answer = answers.get(id);
            Object value = evaluate(expression, id);
            boolean failed = value instanceof BadValueException;
            boolean agrees = failed || answer.startsWith(FAILED)
                    ? failed == answer.startsWith(FAILED)
                    : same(value, JSON.readTree(answer), expression.type(), rounded);
            if (!agrees) {
                Object[] row = ROWS.get(id);
                List<String> inputs = expression.uses().stream()
                        .filter(use -> use.field() >= 0)
                        .map(use -> RandomRows.TYPE.field(use.field()).name() + "=" + literal(row[use.field()]))
                        .toList();
                fail(
                        "%s on %s: PostgreSQL gives %s, and Weft %s",
                        line, inputs, answer, failed ? value : Sample.show(value, expression.type()));
            }
        }
    }

    private static List<String> ask(String sql, boolean aggregate) throws SQLException {
        String rows = aggregate ? "g WHERE id >= $1 AND id < $1 + $1 % " + GROUP_SIZE : "t WHERE id = $1";
        List<String> answers = new ArrayList<>();
        try (PreparedStatement query = connection.prepareStatement("SELECT attempt(?, id) FROM sample ORDER BY id")) {
            query.setString(1, "SELECT TO_JSON(" + sql + ") FROM sample " + rows);
            try (ResultSet results = query.executeQuery()) {
                while (results.next()) {
                    answers.add(results.getString(1));
                }
            }
        }
        return answers;
    }

    private static Object evaluate(Expression expression, int id) {
        List<Frame> group = ROWS.stream()
                .skip(id)
                .limit(id % GROUP_SIZE)
                .map(row -> new Frame(2).with(1, row))
                .toList();
        try {
            return expression.evaluate(new Frame(2).with(0, ROWS.get(id)).withGroup(1, group));
        } catch (BadValueException failure) {
            return failure;
        }
    }

    private static boolean same(Object value, JsonNode answer, Type type, boolean rounded) {
        if (value == null || answer.isNull()) {
            return value == null && answer.isNull();
        } else if (value instanceof List<?> list) {
            return list.size() == answer.size()
                    && IntStream.range(0, list.size())
                            .allMatch(i -> same(list.get(i), answer.get(i), ((Type.ArrayOf) type).element(), rounded));
        } else if (value instanceof byte[]) {
            return literal(value).equals(answer.asText());
        } else if (rounded && answer.isNumber()) {
            return Math.abs(((Number) value).doubleValue() - answer.asDouble()) <= 1e-12 * Math.abs(answer.asDouble());
        }
        return Values.compare(value, Texts.parse(answer.asText(), type)) == 0;
    }

    private static String literal(Object value) {
        if (value instanceof List<?> list) {
            return list.toString().replace('[', '{').replace(']', '}');
        }
        return value instanceof byte[] bytes
                ? "\\x" + HexFormat.of().formatHex(bytes)
                : value == null ? null : Texts.format(value);
    }
}
