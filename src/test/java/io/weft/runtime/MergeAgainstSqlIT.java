package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import io.weft.testing.TestTopics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.file.PathUtils;

/** Random merges of two chained references against the same join in SQLite, on a first load and again after changes. Each
 * round's input goes through both runtimes: from a topic, and from a file. */
class MergeAgainstSqlIT {
    /** Weft's type on the reference's side and on the input's, the database's, and values in JSON. */
    private record KeyType(String own, String other, String sql, List<String> values) {}

    private static final List<KeyType> KEY_TYPES = List.of(
            new KeyType("VARCHAR", "VARCHAR", "TEXT", List.of("'7'", "'007'", "'a'", "'A'", "''")),
            new KeyType("BIGINT", "INT", "INTEGER", List.of("0", "-1", "7", "2147483647")),
            new KeyType("\"DECIMAL(10,2)\"", "DOUBLE", "NUMERIC", List.of("7", "7.0", "0.5", "-0.50")),
            new KeyType("DATE", "DATE", "TEXT", List.of("'2024-02-29'", "'1969-12-31'")));

    @Property(tries = 12, seed = "2026", shrinking = ShrinkingMode.OFF)
    void givesTheRowsOfTheSameJoin(@ForAll long seed) throws Exception {
        Path folder = Files.createTempDirectory("weft-join");
        try (TestTopics topics = new TestTopics();
                Job job = new Job(folder).on(topics);
                Connection database = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            Scenario scenario = new Scenario(new Random(seed), topics, database);
            job.topology(scenario.topology());
            List<String> expected = new ArrayList<>();
            for (int round = 0; round < 2; round++) {
                List<String> rows = scenario.nextRound();
                job.write("t.jsonl", String.join("\n", scenario.input).replace('\'', '"'))
                        .run(0, "--file", "t=" + job.path("t.jsonl"), "--file", "out=" + job.path("out.jsonl"));
                assertThat(job.lines("out.jsonl"))
                        .as(String.join("\n", job.lines("job.yaml")))
                        .map(line -> line.replace('"', '\''))
                        .containsExactlyInAnyOrderElementsOf(rows);
                expected.addAll(rows);
                job.run(0, "--until-end");
                assertThat(topics.values("out"))
                        .as(String.join("\n", job.lines("job.yaml")))
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private static final class Scenario {
        private final Random random;
        private final TestTopics topics;
        private final Connection database;
        private final KeyType first;
        private final KeyType second;
        private final boolean composite;
        private final boolean drops;
        private final boolean conditional;
        private final boolean hasId;
        private final List<String> input = new ArrayList<>();
        private int serial;

        Scenario(Random random, TestTopics topics, Connection database) throws SQLException {
            this.random = random;
            this.topics = topics;
            this.database = database;
            first = KEY_TYPES.get(random.nextInt(KEY_TYPES.size()));
            second = KEY_TYPES.get(random.nextInt(KEY_TYPES.size()));
            composite = random.nextBoolean();
            drops = random.nextBoolean();
            conditional = random.nextBoolean();
            hasId = random.nextBoolean();
            for (String table : List.of("t", "a", "b")) {
                // Rows with one id and several Kafka keys are in order only within one partition.
                topics.create(table, hasId && table.equals("a") ? 1 : 1 + random.nextInt(3));
                execute("CREATE TABLE %s (owner TEXT, id INT, x %s, y %s, v INT)"
                        .formatted(table, first.sql(), second.sql()));
            }
        }

        String topology() {
            return """
                    name: ${K}
                    input: {name: t, topic: "${K}-t", types: {x: %s, y: %s, v: INT}}
                    references:
                      a: {topic: "${K}-a", types: {id: INT, x: %s, y: %s, v: INT}, match: {x: t.x%s}, missing: %s, maxWorkers: %d, workerSize: %d%s%s}
                      b: {topic: "${K}-b", types: {y: %s, v: INT}, match: {y: a.y}, workerSize: %d}
                    outputs:
                      out: {topic: "${K}-out", fields: {t: t.v, a: a.v, b: b.v}}
                    """.formatted(
                            first.other(),
                            second.other(),
                            first.own(),
                            second.own(),
                            composite ? ", y: t.y" : "",
                            drops ? "drop" : "keep",
                            1 + random.nextInt(4),
                            1 + random.nextInt(5),
                            hasId ? ", id: [id]" : "",
                            conditional ? ", where: a.v % 3 <> 0 AND a.v % 5 <> t.v % 5" : "",
                            second.other(),
                            1 + random.nextInt(1000));
        }

        /** Changes the references, sends new input, and returns what the database makes of that input. */
        List<String> nextRound() throws SQLException {
            for (int change = 0; change < 30; change++) {
                write("a", key(), random.nextInt(6) == 0);
                write("b", key(), random.nextInt(6) == 0);
            }
            topics.flush();
            execute("DELETE FROM t");
            input.clear();
            for (int record = 0; record < 25; record++) {
                write("t", null, false);
            }
            topics.flush();
            List<String> rows = new ArrayList<>();
            String query = "SELECT t.v, a.v, b.v FROM t %s JOIN a ON a.x = t.x%s%s LEFT JOIN b ON b.y = a.y"
                    .formatted(
                            drops ? "" : "LEFT",
                            composite ? " AND a.y = t.y" : "",
                            conditional ? " AND a.v % 3 <> 0 AND a.v % 5 <> t.v % 5" : "");
            try (Statement statement = database.createStatement();
                    ResultSet result = statement.executeQuery(query)) {
                while (result.next()) {
                    rows.add("{'t':%s,'a':%s,'b':%s}"
                            .formatted(result.getObject(1), result.getObject(2), result.getObject(3)));
                }
            }
            return rows;
        }

        private String key() {
            return random.nextInt(8) == 0 ? null : String.valueOf(random.nextInt(-1, 12));
        }

        private void write(String table, String key, boolean tombstone) throws SQLException {
            String owner = key == null ? "null" : "'" + key + "'";
            int id = random.nextInt(15);
            boolean byId = hasId && table.equals("a") && !tombstone;
            execute("DELETE FROM " + table + " WHERE " + (byId ? "id = " + id : "owner = " + owner));
            if (tombstone) {
                topics.add(table, key, null);
                return;
            }
            Object[] values = {id, value(first), value(second), serial++};
            execute(("INSERT INTO " + table + " VALUES (" + owner + ", %s, %s, %s, %s)").formatted(values));
            String json = "{'id':%s,'x':%s,'y':%s,'v':%s}".formatted(values);
            topics.add(table, key, json);
            if (table.equals("t")) {
                input.add(json);
            }
        }

        private String value(KeyType type) {
            return random.nextInt(8) == 0
                    ? "null"
                    : type.values().get(random.nextInt(type.values().size()));
        }

        private void execute(String sql) throws SQLException {
            try (PreparedStatement statement = database.prepareStatement(sql)) {
                statement.execute();
            }
        }
    }
}
