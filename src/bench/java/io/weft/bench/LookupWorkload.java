package io.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The payments of {@link Workload}, against accounts in an indexed PostgreSQL table. */
record LookupWorkload(int accounts, int payments) {
    /** Frozen, analyzed and read into the cache, so that no contender pays for being the first. */
    void fillTable(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET maintenance_work_mem = '512MB'");
            statement.execute(
                    "CREATE UNLOGGED TABLE account AS SELECT (%d + i)::text COLLATE \"C\" AS account_id, 'Holder ' || i AS name,"
                                    .formatted(Workload.FIRST_ID)
                            + " 'B' || i % 9000 AS branch_code, i % 100 * 50000 AS credit_limit, 'open' AS status FROM (SELECT generate_series(0, "
                            + (accounts - 1) + ") AS i) numbers");
            statement.execute("VACUUM (FREEZE, ANALYZE) account");
            statement.execute("CREATE UNIQUE INDEX account_key ON account (account_id)");
            statement.execute("CREATE EXTENSION pg_prewarm");
            statement.execute("SELECT pg_prewarm('account'), pg_prewarm('account_key')");
        }
    }

    /** Filled if it is absent. It is not the merge's topic, whose payments must be newer than its accounts. */
    String topic(Lab lab) throws IOException {
        String topic = "lookups-" + accounts + "-" + payments;
        new Workload(Scenario.AVRO, accounts, payments)
                .paymentsData()
                .named(topic)
                .ensure(lab);
        return topic;
    }

    Digest expected() {
        Digest digest = new Digest();
        rows().forEach(payment -> {
            long account = Long.parseLong((String) payment[1]) - Workload.FIRST_ID;
            boolean found = account < accounts;
            digest.add(
                    payment[0],
                    payment[1],
                    payment[2],
                    found ? "Holder " + account : null,
                    found ? "B" + account % 9000 : null);
        });
        return digest;
    }

    private Stream<Object[]> rows() {
        return IntStream.range(0, payments).mapToObj(new Workload(Scenario.AVRO, accounts, payments)::payment);
    }

    /** @param settings more keys of the reference, each after a comma */
    Path topology(Lab lab, String name, String url, String settings) throws IOException {
        Files.writeString(lab.folder().resolve("Payment.avsc"), Workload.PAYMENT.toString());
        Files.writeString(lab.folder().resolve("Enriched.avsc"), Workload.ENRICHED.toString());
        return Files.writeString(lab.folder().resolve(name + ".yaml"), """
        name: %1$s
        input: {name: txn, topic: %2$s, format: avro, schema: Payment.avsc}
        references:
          account: {jdbc: {url: "%3$s", table: account}, match: {account_id: txn.acct_no}%4$s}
        outputs:
          enriched:
            topic: %1$s
            format: avro
            schema: Enriched.avsc
            fields: {payment_id: txn.payment_id, acct_no: txn.acct_no, cents: txn.cents, holder: account.name, branch: account.branch_code}
        """.formatted(name, topic(lab), url, settings));
    }
}
