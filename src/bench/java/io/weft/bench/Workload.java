package io.weft.bench;

import io.weft.connector.kafka.Topics;
import io.weft.format.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Payments against shuffled ten-field accounts, of which two fields are used. One payment in twenty has no account. Both
 * topics have four partitions and are keyed by account id, so the peers need no repartition.
 */
record Workload(Scenario scenario, int accounts, int payments) {
    static final int PARTITIONS = 4;

    static final Schema ACCOUNT = SchemaBuilder.record("Account")
            .fields()
            .requiredString("account_id")
            .requiredString("name")
            .requiredString("email")
            .requiredString("street")
            .requiredString("city")
            .requiredString("branch_code")
            .requiredString("customer_id")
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

    Format format() {
        return scenario.format;
    }

    String accountsTopic() {
        return "accounts-" + format() + "-" + accounts;
    }

    String paymentsTopic() {
        return "payments-" + scenario + "-" + accounts + "-" + payments;
    }

    /** Accounts first, so that their timestamps are older and a KTable join reads them first. */
    void publish(Lab lab) {
        publishAccounts(lab);
        publishPayments(lab, paymentsTopic());
    }

    void publishAccounts(Lab lab) {
        fill(lab, accountsTopic(), accounts, ACCOUNT, 0, number -> account(number * SHUFFLE % accounts));
    }

    void publishPayments(Lab lab, String topic) {
        fill(lab, topic, payments, PAYMENT, 1, this::payment);
    }

    private void fill(Lab lab, String topic, int count, Schema schema, int keyField, IntFunction<Object[]> rows) {
        Topics topics = new Topics(lab.cluster());
        if (topics.find(topic).isEmpty()) {
            topics.ensure(topic, PARTITIONS, Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1"));
            lab.publish(topic, new Codec(format(), schema), count, keyField, rows);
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
            String.valueOf(FIRST_ID + number / 2),
            random.nextLong(1_400_000_000_000L, 1_700_000_000_000L),
            random.nextLong(100) * 50_000,
            "open"
        };
    }

    Object[] payment(int number) {
        SplittableRandom random = new SplittableRandom(~number);
        long account = random.nextInt(scenario == Scenario.ONE_TO_MANY ? accounts / 2 : accounts)
                + (random.nextInt(20) == 0 ? accounts : 0);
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
            Stream<Object[]> matches = id >= accounts
                    ? Stream.<Object[]>of(new Object[ACCOUNT.getFields().size()])
                            .filter(miss -> scenario != Scenario.ONE_TO_MANY)
                    : (scenario == Scenario.ONE_TO_MANY ? LongStream.of(2 * id, 2 * id + 1) : LongStream.of(id))
                            .mapToObj(Workload::account);
            matches.forEach(account -> digest.add(payment[0], payment[1], payment[2], account[1], account[5]));
        }
        return digest;
    }

    /** Writes Weft's topology and its schemas into the folder. */
    Path topology(Path folder, String name) throws IOException {
        for (Schema schema : List.of(ACCOUNT, PAYMENT, ENRICHED)) {
            Files.writeString(folder.resolve(schema.getName() + ".avsc"), schema.toString());
        }
        return Files.writeString(folder.resolve(name + ".yaml"), """
                name: %1$s
                input: {name: txn, topic: %2$s, format: %4$s, schema: Payment.avsc}
                references:
                  account: {topic: %3$s, format: %4$s, schema: Account.avsc, %5$s}
                outputs:
                  enriched:
                    topic: %1$s
                    format: %4$s
                    schema: Enriched.avsc
                    fields: {payment_id: txn.payment_id, acct_no: txn.acct_no, cents: txn.cents, holder: account.name, branch: account.branch_code}
                """.formatted(
                        name,
                        paymentsTopic(),
                        accountsTopic(),
                        format(),
                        scenario == Scenario.ONE_TO_MANY
                                ? "match: {customer_id: txn.acct_no}, missing: drop"
                                : "match: {account_id: txn.acct_no}"));
    }
}
