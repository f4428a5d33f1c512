package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import io.weft.testing.TestTopics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.file.PathUtils;

/** Random arrays in arrays, with a lookup for each element, against SQLite's {@code json_each}, on both runtimes. */
class ArraysAgainstSqlIT {
    private static final String TOPOLOGY = """
            name: ${K}
            input: {name: o, topic: "${K}-in", types: {id: INT, items: "ARRAY<ROW(sku INT, parts ARRAY<INT>)>"}}
            references:
              item: {unnest: o.items, multiple: all, where: "%s"}
              product: {topic: "${K}-ref", types: {sku: INT, price: INT}, match: {sku: item.sku}, orderBy: [product.price], missing: %s}
              part: {unnest: item.parts, multiple: %s, missing: drop}
            outputs:
              rows: {topic: "${K}-rows", each: part, fields: {id: o.id, item: item._position, price: product.price, part: part._position, value: part.value}}
              orders: {topic: "${K}-orders", fields: {id: o.id, parts: COUNT(part.*), total: SUM(product.price * part.value)}}
              skus: {file: skus.jsonl, each: part, groupBy: [item.sku], orderBy: [sku NULLS FIRST], fields: {sku: item.sku, parts: COUNT(*), total: SUM(part.value)}}
            """;

    private static final String JOIN = """
            CREATE VIEW joined AS
            SELECT o.id, item._position AS item, item.sku, product.price, part.key + 1 AS part, part.value
            FROM (SELECT doc ->> 'id' AS id FROM orders) o
            JOIN (SELECT doc ->> 'id' AS id, key + 1 AS _position, value ->> 'sku' AS sku, value -> 'parts' AS parts
                  FROM orders, json_each(orders.doc, '$.items') WHERE key IS NOT NULL) item ON item.id = o.id AND %s
            %s JOIN product ON product.sku = item.sku
            JOIN json_each(item.parts) part ON part.key %s""";

    private static final Map<String, String> QUERIES = Map.of(
            "rows",
            "SELECT json_object('id', id, 'item', item, 'price', price, 'part', part, 'value', value) FROM joined"
                    + " ORDER BY id, item, price, part",
            "orders",
            "SELECT json_object('id', doc ->> 'id', 'parts', COUNT(part), 'total', SUM(price * value))"
                    + " FROM orders LEFT JOIN joined ON id = doc ->> 'id' GROUP BY doc ORDER BY doc ->> 'id'",
            "skus",
            "SELECT json_object('sku', sku, 'parts', COUNT(*), 'total', SUM(value)) FROM joined GROUP BY sku ORDER BY sku");

    @Property(tries = 6, seed = "2027", shrinking = ShrinkingMode.OFF)
    void givesTheRowsOfTheSameJoinInTheSameOrder(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        String where = random.nextBoolean() ? "item._position > 0" : "(item.sku + o.id) % 3 <> 0";
        boolean drops = random.nextBoolean();
        String multiple = List.of("all", "each", "first").get(random.nextInt(3));
        List<String> orders = IntStream.range(0, 40)
                .mapToObj(id -> "{\"id\":" + id + ",\"items\":" + array(random, () -> item(random)) + "}")
                .toList();
        Path folder = Files.createTempDirectory("weft-arrays");
        try (TestTopics topics = new TestTopics();
                Job job = new Job(folder).on(topics);
                Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement sql = database.createStatement()) {
            topics.create("in", 1);
            topics.create("ref", 2);
            sql.execute("CREATE TABLE orders (doc TEXT)");
            sql.execute("CREATE TABLE product (sku INT, price INT)");
            sql.execute(JOIN.formatted(where, drops ? "" : "LEFT", multiple.equals("first") ? "= 0" : ">= 0"));
            for (int price = 0; price < 8; price++) {
                int sku = random.nextInt(6);
                sql.execute("INSERT INTO product VALUES (" + sku + ", " + price + ")");
                topics.add("ref", "p" + price, "{'sku':" + sku + ",'price':" + price + "}");
            }
            for (String order : orders) {
                sql.execute("INSERT INTO orders VALUES ('" + order + "')");
                topics.add("in", null, order);
            }
            topics.flush();
            String topology = TOPOLOGY.formatted(where, drops ? "drop" : "keep", multiple);

            job.topology(topology).run(0, "--until-end");
            for (String output : QUERIES.keySet()) {
                assertRows(
                        output.equals("skus") ? job.lines("skus.jsonl") : topics.values(output), sql, output, topology);
            }

            List<String> trial = new ArrayList<>(List.of("--file", "o=" + job.path("in.jsonl")));
            QUERIES.keySet()
                    .forEach(output -> trial.addAll(List.of("--file", output + "=" + job.path(output + "2.jsonl"))));
            job.write("in.jsonl", String.join("\n", orders)).run(0, trial.toArray(String[]::new));
            for (String output : QUERIES.keySet()) {
                assertRows(job.lines(output + "2.jsonl"), sql, output, topology);
            }
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private static void assertRows(List<String> written, Statement sql, String output, String topology)
            throws SQLException {
        List<String> expected = new ArrayList<>();
        try (ResultSet result = sql.executeQuery(QUERIES.get(output))) {
            while (result.next()) {
                expected.add(result.getString(1));
            }
        }
        assertThat(written)
                .as(output + " of " + topology)
                .map(row -> row.replace('\'', '"'))
                .isNotEmpty()
                .containsExactlyElementsOf(expected);
    }

    private static String item(Random random) {
        return orNull(random, "{\"sku\":" + number(random) + ",\"parts\":" + array(random, () -> number(random)) + "}");
    }

    private static String number(Random random) {
        return orNull(random, String.valueOf(random.nextInt(8)));
    }

    /** Some arrays are long enough for the merge to consider indexing them. */
    private static String array(Random random, Supplier<String> element) {
        int length = random.nextInt(12) == 0 ? 20 : random.nextInt(4);
        return orNull(random, Stream.generate(element).limit(length).collect(Collectors.joining(",", "[", "]")));
    }

    private static String orNull(Random random, String value) {
        return random.nextInt(8) == 0 ? "null" : value;
    }
}
