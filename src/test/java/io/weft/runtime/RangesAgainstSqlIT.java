package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import io.weft.testing.TestTopics;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random lookups by range and as of a time against the same query in SQLite. The reference is read from a topic, where a
 * second round's rows are changes over the first round's base, and from a file on the local runtime.
 */
class RangesAgainstSqlIT {
    private static final String BETWEEN = "t.x BETWEEN r.low AND r.high";

    /** @param sql what follows the equal keys in the query for one record */
    private record Lookup(String settings, String sql) {
        static Lookup where(String condition) {
            return new Lookup("where: '" + condition + "'", condition);
        }

        static Lookup first(String condition, String order) {
            return new Lookup(
                    "where: '" + condition + "', multiple: first, orderBy: [" + order + "]",
                    condition + " ORDER BY " + order + " LIMIT 1");
        }

        boolean keepsVersions() {
            return settings.startsWith("asOf");
        }
    }

    private static List<Lookup> lookups() {
        return List.of(
                Lookup.where(BETWEEN),
                Lookup.where("r.low < t.x AND t.x < r.high AND r.v % 3 <> 0"),
                Lookup.where("r.low BETWEEN t.x - 3 AND t.x + 2"),
                Lookup.where("t.x >= r.low AND t.x < COALESCE(r.high, 9999) AND r.v % 50 = t.v % 50"),
                Lookup.first("r.low <= t.x", "r.low DESC, r.v"),
                Lookup.first("r.high > t.x AND r.v % 7 = t.v % 7", "r.high, r.v DESC"),
                Lookup.first(BETWEEN, "r.high - r.low, r.v"),
                Lookup.first(BETWEEN, "r.high, r.v"),
                new Lookup("asOf: {low: t.x}", "r.low <= t.x ORDER BY r.low DESC, r.v DESC LIMIT 1"),
                Lookup.where("(r.low IS NULL OR r.low <= t.x) AND (t.x < r.high OR r.high IS NULL) AND r.v % 9 = 0"),
                Lookup.first("(r.low IS NULL OR r.low <= t.x) AND r.high >= t.x", "r.low DESC NULLS LAST, r.v"),
                Lookup.where("t.x = r.low"));
    }

    @ParameterizedTest
    @MethodSource("lookups")
    void givesTheRowsOfTheSameQuery(Lookup lookup, @TempDir Path folder) throws Exception {
        Random random = new Random(lookup.sql().hashCode());
        boolean keyed = lookups().indexOf(lookup) % 2 == 0;
        try (TestTopics topics = new TestTopics();
                Job job = new Job(folder).on(topics);
                Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement sql = database.createStatement()) {
            topics.create("r", 1);
            sql.execute("CREATE TABLE r (owner INT PRIMARY KEY, k INT, low INT, high INT, v INT)");
            job.topology("""
                    name: ${K}
                    input: {name: t, file: t.jsonl, types: {k: INT, x: BIGINT, v: INT}}
                    references:
                      r: {topic: "${K}-r", types: {k: INT, low: INT, high: INT, v: INT}, %s%s}
                    outputs:
                      out: {file: out.jsonl, fields: {t: t.v, r: r.v}}
                    """.formatted(keyed ? "match: {k: t.k}, " : "", lookup.settings()));
            for (int round = 0; round < 2; round++) {
                change(topics, sql, random, round * 1500, lookup.keepsVersions());
                List<String> expected = ask(job, sql, random, (keyed ? "r.k = t.k AND " : "") + lookup.sql());
                assertThat(job.command("explain").expect(0).out()).contains("ordered by");
                job.run(0);
                assertThat(job.lines("out.jsonl")).containsExactlyInAnyOrderElementsOf(expected);

                job.write(
                        "r.jsonl",
                        String.join(
                                "\n",
                                query(
                                        sql,
                                        "SELECT json_object('k', k, 'low', low, 'high', high, 'v', v) FROM r ORDER BY v")));
                job.run(0, "--file", "r=" + job.path("r.jsonl"));
                assertThat(job.lines("out.jsonl")).containsExactlyInAnyOrderElementsOf(expected);
            }
        }
    }

    /** Key 0 has rows enough for many blocks. Most ranges are short, and a few span many others. */
    private static void change(TestTopics topics, Statement sql, Random random, int firstValue, boolean keepsVersions)
            throws SQLException {
        for (int v = firstValue; v < firstValue + 1500; v++) {
            int owner = keepsVersions ? v : random.nextInt(2000);
            sql.execute("DELETE FROM r WHERE owner = " + owner);
            if (!keepsVersions && random.nextInt(8) == 0) {
                topics.add("r", "" + owner, null);
                continue;
            }
            int low = random.nextInt(-1000, 1000);
            Object[] row = {
                random.nextInt(10) == 0 ? random.nextInt(1, 40) : 0,
                random.nextInt(50) == 0 ? null : low,
                random.nextInt(50) == 0 ? null : low + random.nextInt(random.nextInt(200) == 0 ? 1500 : 4),
                v
            };
            sql.execute(("INSERT INTO r VALUES (" + owner + ", %s, %s, %s, %s)").formatted(row));
            topics.add("r", "" + owner, "{'k':%s,'low':%s,'high':%s,'v':%s}".formatted(row));
        }
        topics.flush();
    }

    private static List<String> ask(Job job, Statement sql, Random random, String condition) throws SQLException {
        List<String> input = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int v = 0; v < 200; v++) {
            Object[] record = {
                random.nextBoolean() ? 0 : random.nextInt(45), v == 0 ? null : random.nextInt(-1010, 1010), v
            };
            input.add("{\"k\":%s,\"x\":%s,\"v\":%s}".formatted(record));
            List<String> found =
                    query(sql, "SELECT r.v FROM r, (SELECT %s k, %s x, %s v) t WHERE ".formatted(record) + condition);
            for (String row : found.isEmpty() ? List.of("null") : found) {
                expected.add("{\"t\":" + v + ",\"r\":" + row + "}");
            }
        }
        job.write("t.jsonl", String.join("\n", input));
        return expected;
    }

    private static List<String> query(Statement sql, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (ResultSet result = sql.executeQuery(query)) {
            while (result.next()) {
                values.add(result.getString(1));
            }
        }
        return values;
    }
}
