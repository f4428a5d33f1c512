package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.weft.testing.Job;
import io.weft.testing.TestDatabase;
import io.weft.testing.TestDatabase.Product;
import io.weft.testing.TestTopics;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups seeded records in every way, and compares the rows with each other and with PostgreSQL's own. */
class GroupsAgainstSqlIT {
    private static final int RECORDS = 5000;
    private static final String LONG = "y".repeat(1500);

    /** What collations, padding and limits on sorted lengths would take for equal. */
    private static final List<String> TEXTS =
            List.of("a", "A", "a ", "á", "ß", "ss", "", "😀", "😁", "NULL", LONG + "1", LONG + "2");

    private static final List<String> DECIMALS = List.of(
            "1",
            "1.0",
            "1.00",
            "-0.5",
            "1000000000",
            "0.000000000000000000000000000000000000001",
            "-123456789012345678901234567890123456789012345678901234567890123456789.01");
    private static final List<String> DOUBLES = List.of("0.1", "0.2", "1e16", "-1e16", "1e-7", "3");
    private static final List<String> KEYS = List.of("t.word", "t.band");

    /** Each as Weft and as PostgreSQL write it. */
    private static final List<List<String>> FIELDS = List.of(
            List.of("t.word"),
            List.of("t.band"),
            List.of("COUNT(*)"),
            List.of("COUNT(t.money) FILTER (WHERE t.whole > 0)"),
            List.of("SUM(t.money)"),
            List.of("SUM(t.exact)"),
            List.of("SUM(t.whole)"),
            List.of("ROUND(AVG(t.money), 8)", "ROUND(AVG(t.money::numeric(60,30)), 8)"),
            List.of("SUM(t.floating)", "SUM(t.floating::text::numeric)::float8"),
            List.of("COUNT(DISTINCT t.other)"),
            List.of("COUNT(DISTINCT t.exact)"),
            List.of("SUM(DISTINCT t.exact)"),
            List.of("MIN(t.other)"),
            List.of("MAX(t.other)"),
            List.of("MIN(t.exact)"),
            List.of("MAX(t.money) - MIN(t.whole)"),
            List.of("MAX(t.floating)"),
            List.of("MIN(t.since)"),
            List.of("BOOL_AND(t.whole < 90000000000)"));

    @ParameterizedTest
    @ValueSource(strings = {"file: in.jsonl", "topic: ${K}-in"})
    void everyStageGivesTheRowsThatSqlDoesOnBothRuntimes(String input, @TempDir Path folder) {
        List<ObjectNode> records = records(new Random(5));
        Job job = new Job(folder)
                .write("in.jsonl", records.stream().map(ObjectNode::toString).collect(Collectors.joining("\n")));
        try (TestTopics topics = new TestTopics()) {
            topics.create("in", 3);
            records.forEach(record -> topics.add("in", null, record.toString()));
            job.on(topics);
        }
        Map<Product, TestDatabase> databases = new EnumMap<>(Product.class);
        Stream.of(Product.values()).forEach(product -> databases.put(product, TestDatabase.create(product, folder)));
        TestDatabase postgres = databases.get(Product.POSTGRESQL);
        StringBuilder outputs = new StringBuilder()
                .append(output("by_default", postgres, ""))
                .append(output("by_sorting", postgres, "stage: {directory: staged},"));
        databases.forEach(
                (product, database) -> outputs.append(output(table(product), database, "stage: {table: staged},")));

        job.topology("""
                name: ${K}
                input:
                  name: t
                  %s
                  types: {word: VARCHAR, other: VARCHAR, band: DECIMAL, money: "DECIMAL(18,2)", exact: DECIMAL, whole: BIGINT, floating: DOUBLE, since: DATE}
                outputs:
                """.formatted(input) + outputs).run(0, "--until-end");

        List<String> rows = postgres.rows("SELECT * FROM by_default");
        assertThat(rows).hasSizeGreaterThan(400);
        assertThat(postgres.rows("SELECT * FROM by_sorting")).containsExactlyInAnyOrderElementsOf(rows);
        databases.forEach((product, database) -> {
            assertThat(database.rows("SELECT * FROM " + table(product)))
                    .as(product.name())
                    .containsExactlyInAnyOrderElementsOf(rows);
            assertThat(database.tables()).doesNotContain("staged");
        });
        assertThat(byValue(rows)).containsExactlyInAnyOrderElementsOf(byValue(postgres.rows(sql(records))));
    }

    private static String table(Product product) {
        return "by_" + product.name().toLowerCase(Locale.ROOT);
    }

    /** Every field is text, so that the tables' own types hide no difference. */
    private static String output(String name, TestDatabase database, String stage) {
        String fields = IntStream.range(0, FIELDS.size())
                .mapToObj(i -> "f%d: \"CAST(%s AS VARCHAR)\""
                        .formatted(i, FIELDS.get(i).get(0)))
                .collect(Collectors.joining(", "));
        return "  %s: {jdbc: {url: \"%s\", table: %1$s}, %s groupBy: %s, fields: {%s}}\n"
                .formatted(name, database.url(), stage, KEYS, fields);
    }

    private static String sql(List<ObjectNode> records) {
        return FIELDS.stream()
                        .map(field -> "(" + field.get(field.size() - 1) + ")::text")
                        .collect(Collectors.joining(", ", "SELECT ", ""))
                + " FROM json_to_recordset('" + records
                + "') AS t(word text COLLATE \"C\", other text COLLATE \"C\", band numeric,"
                + " money numeric(18,2), exact numeric, whole bigint, floating float8, since date) GROUP BY "
                + String.join(", ", KEYS);
    }

    private static List<ObjectNode> records(Random random) {
        Function<List<String>, String> pick = choices -> choices.get(random.nextInt(choices.size()));
        List<ObjectNode> records = new ArrayList<>();
        for (int i = 0; i < RECORDS; i++) {
            // Some groups are busy, and some have one record.
            int band = random.nextInt(1 + random.nextInt(60));
            ObjectNode record = JsonNodeFactory.instance
                    .objectNode()
                    .put("word", pick.apply(TEXTS))
                    .put("other", pick.apply(TEXTS))
                    .put("band", band + pick.apply(List.of("", ".0", ".00")))
                    .put(
                            "money",
                            BigDecimal.valueOf(random.nextLong() >> (8 + random.nextInt(50)), 2)
                                    .toPlainString())
                    .put("exact", pick.apply(DECIMALS))
                    .put("whole", random.nextLong(-100_000_000_000L, 100_000_000_000L))
                    .put("floating", Double.parseDouble(pick.apply(DOUBLES)))
                    .put(
                            "since",
                            LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000))
                                    .toString());
            Lists.newArrayList(record.fieldNames()).stream()
                    .filter(name -> random.nextInt(8) == 0)
                    .forEach(record::putNull);
            records.add(record);
        }
        return records;
    }

    /** SQL leaves open how 1 and 1.0 are spelled, once they are one value, and which digits spell a double. */
    private static List<String> byValue(List<String> rows) {
        return rows.stream()
                .map(row -> Streams.mapWithIndex(Splitter.on('|').splitToStream(row), (cell, field) -> {
                            if (!cell.matches("-?[\\d.]+([eE][-+]?\\d+)?")) {
                                return cell;
                            }
                            return FIELDS.get((int) field).get(0).contains("floating")
                                    ? Double.toHexString(Double.parseDouble(cell))
                                    : new BigDecimal(cell).stripTrailingZeros().toString();
                        })
                        .collect(Collectors.joining("|")))
                .toList();
    }
}
