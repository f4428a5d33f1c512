package io.weft.bench;

import io.weft.format.Format;
import java.io.IOException;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.Schema;

/**
 * A regular join in Flink SQL, exactly once, with its state in RocksDB. It does less for each row than a temporal join,
 * which also keeps versions and timers. Its left join takes back the rows of payments that came before their account, so
 * it writes upserts.
 */
final class FlinkJob {
    private static final String SOURCE = """
            CREATE TABLE %s (%s) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = '%s',
              'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
              'properties.bootstrap.servers' = '%s', 'properties.isolation.level' = 'read_committed',
              'properties.max.poll.records' = '10000', 'properties.max.partition.fetch.bytes' = '4194304',
              'properties.receive.buffer.bytes' = '-1');
            """;
    private static final String SINK = """
            CREATE TABLE enriched (%s) WITH (%s, 'topic' = '%3$s', 'value.format' = '%4$s',
              'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = '%3$s',
              'properties.bootstrap.servers' = '%5$s', 'properties.transaction.timeout.ms' = '600000',
              'properties.batch.size' = '262144', 'properties.linger.ms' = '20', 'properties.compression.type' = 'lz4');
            INSERT INTO enriched SELECT payment_id, acct_no, cents, name, branch_code FROM payments %6$s = acct_no
            """;

    private FlinkJob() {}

    static boolean upserts(Workload workload) {
        return workload.scenario() != Scenario.ONE_TO_MANY;
    }

    static ProcessBuilder process(Lab lab, Workload workload, String name) throws IOException {
        String broker = lab.cluster().settings().bootstrapServer();
        boolean upserts = upserts(workload);
        // JSON is read by name, so there the unused fields need not be declared, and are skipped.
        Predicate<String> declared = field -> workload.format() == Format.AVRO
                || Set.of("account_id", "name", "branch_code").contains(field);
        String script = SOURCE.formatted(
                        "accounts",
                        columns(Workload.ACCOUNT, declared),
                        workload.accountsTopic(),
                        workload.format(),
                        broker)
                + SOURCE.formatted(
                        "payments",
                        columns(Workload.PAYMENT, field -> true),
                        workload.paymentsTopic(),
                        workload.format(),
                        broker)
                + SINK.formatted(
                        columns(Workload.ENRICHED, field -> true)
                                + (upserts ? ", PRIMARY KEY (payment_id) NOT ENFORCED" : ""),
                        upserts ? "'connector' = 'upsert-kafka', 'key.format' = 'raw'" : "'connector' = 'kafka'",
                        name,
                        workload.format(),
                        broker,
                        upserts ? "LEFT JOIN accounts ON account_id" : "JOIN accounts ON customer_id");
        return lab.outsider(
                Contender.HEAP,
                name,
                "FlinkPeer",
                script,
                lab.state(name).toString(),
                lab.folder().resolve("checkpoints").toString());
    }

    private static String columns(Schema schema, Predicate<String> declared) {
        return schema.getFields().stream()
                .filter(field -> declared.test(field.name()))
                .map(field -> field.name()
                        + (field.schema().getType() == Schema.Type.LONG ? " BIGINT" : " STRING")
                        + (field.schema().isNullable() ? "" : " NOT NULL"))
                .collect(Collectors.joining(", "));
    }
}
