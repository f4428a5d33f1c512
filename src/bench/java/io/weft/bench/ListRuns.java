package io.weft.bench;

import io.weft.testing.PostgresServer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** The accounts of the {@link Workload}, each with a new id, in a list and in the table that {@link LookupPeer} queries. */
final class ListRuns {
    static final String HEAP = "512m";

    private final Lab lab;
    private final int ids;
    private final String list = "accounts-" + System.nanoTime();

    ListRuns(Lab lab, int ids) {
        this.lab = lab;
        this.ids = ids;
    }

    private static String newId(long oldId) {
        return "ACC-" + oldId * 7;
    }

    double importIds() throws IOException, InterruptedException {
        Path file = lab.folder().resolve("accounts.ids");
        try (Writer lines = Files.newBufferedWriter(file)) {
            for (long number = 0; number < ids; number++) {
                long oldId = Workload.FIRST_ID + number * Workload.SHUFFLE % ids;
                lines.write(oldId + "|" + newId(oldId) + "\n");
            }
        }
        return Lab.time(lab.weft(HEAP, "import", "xref", "import", list, file.toString()));
    }

    double readByWeft(int payments) throws IOException, InterruptedException {
        RowTopic output = RowTopic.create(lab, "weft", Workload.ENRICHED);
        output.writeBy(HEAP, """
                input: {name: txn, %s}
                outputs:
                  mapped: {%s, fields: {payment_id: txn.payment_id, acct_no: txn.acct_no, cents: txn.cents,
                    holder: "XREF_READ('%s', txn.acct_no)", branch: CAST(NULL AS VARCHAR)}}
                """.formatted(payments(payments).place(), output.place(), list));
        return check(output, payments);
    }

    double readByQueries(int payments) throws IOException, InterruptedException, SQLException {
        try (PostgresServer server = PostgresServer.create()) {
            try (Connection database = server.connect();
                    Statement statement = database.createStatement()) {
                statement.execute(
                        ("CREATE UNLOGGED TABLE account AS SELECT id::text COLLATE \"C\" AS account_id, 'ACC-' || id * 7 AS name,"
                                        + " NULL::text AS branch_code FROM (SELECT generate_series(%d::bigint, %d) AS id) ids")
                                .formatted(Workload.FIRST_ID, Workload.FIRST_ID + ids - 1));
                statement.execute("CREATE UNIQUE INDEX ON account (account_id)");
                statement.execute("VACUUM (FREEZE, ANALYZE) account");
            }
            RowTopic output = RowTopic.create(lab, "peer", Workload.ENRICHED);
            Lab.time(lab.java(
                    HEAP,
                    output.name(),
                    LookupPeer.class,
                    lab.cluster().settings().bootstrapServer(),
                    output.name(),
                    lab.state(output.name()).toString(),
                    payments(payments).name(),
                    String.valueOf(payments),
                    server.url(),
                    String.valueOf(Workload.PARTITIONS)));
            return check(output, payments);
        }
    }

    private RowTopic payments(int count) throws IOException {
        RowTopic topic = RowTopic.create(lab, "payments", Workload.PAYMENT);
        topic.fill(count, new Workload(Scenario.AVRO, ids, count)::payment);
        return topic;
    }

    /** The records a second. */
    private double check(RowTopic output, int payments) {
        Workload workload = new Workload(Scenario.AVRO, ids, payments);
        Digest expected = new Digest();
        for (int number = 0; number < payments; number++) {
            Object[] payment = workload.payment(number);
            long oldId = Long.parseLong((String) payment[1]);
            expected.add(
                    payment[0], payment[1], payment[2], oldId < Workload.FIRST_ID + ids ? newId(oldId) : null, null);
        }
        return output.check(expected).rate();
    }
}
