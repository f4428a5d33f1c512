package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Format;
import io.weft.kafka.Cluster;
import io.weft.kafka.Publisher;
import io.weft.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Payments against shuffled ten-field accounts, of which two fields are used. One payment in twenty has no account. Both
 * topics have four partitions and are keyed by account id, so the peers need no repartition.
 */
record Workload(Format format, int accounts, int payments) {
    static final int PARTITIONS = 4;

    static final Schema ACCOUNT = SchemaBuilder.record("Account")
            .fields()
            .requiredString("account_id")
            .requiredString("name")
            .requiredString("email")
            .requiredString("street")
            .requiredString("city")
            .requiredString("branch_code")
            .requiredString("segment")
            .requiredLong("opened")
            .requiredLong("credit_limit")
            .requiredString("status")
            .endRecord();
    static final Schema PAYMENT = SchemaBuilder.record("Payment")
            .fields()
            .requiredLong("payment_id")
            .requiredString("acct_no")
            .requiredLong("cents")
            .requiredString("currency")
            .requiredLong("paid_at")
            .endRecord();
    static final Schema ENRICHED = SchemaBuilder.record("Enriched")
            .fields()
            .requiredLong("payment_id")
            .requiredString("acct_no")
            .requiredLong("cents")
            .optionalString("holder")
            .optionalString("branch")
            .endRecord();

    static final long FIRST_ID = 1_000_000_000L;

    /** A prime that divides no size in use, so that multiplying by it shuffles. */
    static final long SHUFFLE = 2_147_483_647L;

    String accountsTopic() {
        return "accounts-" + format + "-" + accounts;
    }

    String paymentsTopic() {
        return "payments-" + format + "-" + accounts + "-" + payments;
    }

    /** Accounts first, so that their timestamps are older and a KTable join reads them first. */
    void publish(Cluster cluster) {
        fill(cluster, accountsTopic(), accounts, ACCOUNT, 0, number -> account(number * SHUFFLE % accounts));
        fill(cluster, paymentsTopic(), payments, PAYMENT, 1, this::payment);
    }

    private void fill(
            Cluster cluster, String topic, int count, Schema schema, int keyField, IntFunction<Object[]> rows) {
        if (new Topics(cluster).find(topic).isPresent()) {
            return;
        }
        new Topics(cluster).ensure(topic, PARTITIONS, Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1"));
        Codec codec = new Codec(format, schema);
        try (Publisher publisher = new Publisher(cluster, topic)) {
            for (int number = 0; number < count; number++) {
                Object[] row = rows.apply(number);
                publisher.send(row[keyField].toString().getBytes(UTF_8), codec.encode(row));
            }
            publisher.flush();
        }
    }

    static Object[] account(long number) {
        SplittableRandom random = new SplittableRandom(number);
        String surname = Long.toString(random.nextLong(1L << 40), 36);
        return new Object[] {
            String.valueOf(FIRST_ID + number),
            "Holder " + surname,
            surname + "@example.com",
            random.nextInt(1, 999) + " Market Street",
            "City " + random.nextInt(5000),
            "B" + random.nextInt(1000, 9999),
            "segment-" + random.nextInt(8),
            random.nextLong(1_400_000_000_000L, 1_700_000_000_000L),
            random.nextLong(100) * 50_000,
            "open"
        };
    }

    Object[] payment(int number) {
        SplittableRandom random = new SplittableRandom(~number);
        long account = random.nextInt(accounts) + (random.nextInt(20) == 0 ? accounts : 0);
        return new Object[] {
            (long) number,
            String.valueOf(FIRST_ID + account),
            random.nextLong(1, 500_000),
            "EUR",
            1_750_000_000_000L + number
        };
    }

    /** What the output must hold, worked out from the generator alone. */
    Digest expected() {
        Digest digest = new Digest();
        for (int number = 0; number < payments; number++) {
            Object[] payment = payment(number);
            long id = Long.parseLong((String) payment[1]) - FIRST_ID;
            Object[] account =
                    id < accounts ? account(id) : new Object[ACCOUNT.getFields().size()];
            digest.add(payment[0], payment[1], payment[2], account[1], account[5]);
        }
        return digest;
    }

    /** Writes Weft's topology and its schemas into the folder. */
    Path topology(Path folder, String name) throws IOException {
        for (Schema schema : List.of(ACCOUNT, PAYMENT, ENRICHED)) {
            Files.writeString(folder.resolve(schema.getName() + ".avsc"), schema.toString());
        }
        return Files.writeString(
                folder.resolve(name + ".yaml"), """
                name: %1$s
                input: {name: txn, topic: %2$s, format: %4$s, schema: Payment.avsc}
                references:
                  account: {topic: %3$s, format: %4$s, schema: Account.avsc, match: {account_id: txn.acct_no}}
                outputs:
                  enriched:
                    topic: %1$s
                    format: %4$s
                    schema: Enriched.avsc
                    fields: {payment_id: txn.payment_id, acct_no: txn.acct_no, cents: txn.cents, holder: account.name, branch: account.branch_code}
                """.formatted(name, paymentsTopic(), accountsTopic(), format));
    }
}
