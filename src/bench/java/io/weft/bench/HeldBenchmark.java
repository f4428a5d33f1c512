package io.weft.bench;

import io.weft.connector.kafka.Offsets;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "held", description = "How much held records slow the others, in a 512 MB heap.")
final class HeldBenchmark implements Callable<Integer> {
    @Option(names = "--accounts")
    private int accounts = 2_000_000;

    @Option(names = "--held")
    private int held = 1_000_000;

    @Option(names = "--payments", description = "Those that match, and follow the held ones.")
    private int payments = 5_000_000;

    @Option(names = "--runs")
    private int runs = 3;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Lab lab = new Lab()) {
            new Workload(Scenario.AVRO, accounts, 0).publishAccounts(lab);
            RowTopic plain = input(lab, 0);
            RowTopic burdened = input(lab, held);
            for (int run = 0; run < runs; run++) {
                Lab.print("records/s with none held: %,.0f", rate(lab, plain, 0));
                Lab.print("records/s with %,d held: %,.0f", held, rate(lab, burdened, held));
            }
            plain.delete();
            burdened.delete();
        }
        return 0;
    }

    private RowTopic input(Lab lab, int misses) throws IOException {
        RowTopic input = RowTopic.create(lab, "held-payments", Workload.PAYMENT);
        input.fill(misses, number -> payment(payments + number, accounts + number));
        input.fill(payments, number -> payment(number, number * Workload.SHUFFLE % accounts));
        return input;
    }

    private static Object[] payment(long id, long account) {
        return new Object[] {id, String.valueOf(Workload.FIRST_ID + account), 100L, "EUR", 0L};
    }

    private double rate(Lab lab, RowTopic input, int misses) throws IOException, InterruptedException {
        RowTopic output = RowTopic.create(lab, "held", Workload.ENRICHED);
        Process weft = lab.weft(
                        "512m",
                        output.name(),
                        "run",
                        new Workload(Scenario.AVRO, accounts, 0)
                                .topology(lab.folder(), output.name())
                                .toString(),
                        "--set",
                        "input.topic=" + input.name(),
                        "--set",
                        "references.account.wait=1h",
                        "--http",
                        "127.0.0.1:0")
                .start();
        Offsets offsets = input.offsets();
        while (weft.isAlive() && Offsets.distance(offsets.committed(output.name()), offsets.highWatermarks()) > 0) {
            Thread.sleep(500);
        }
        Lab.terminate(weft).waitFor();
        if (!lab.log(output.name())
                .contains(String.format(Locale.ROOT, "%,d read = %,d emitted", payments + misses, payments))) {
            throw new IllegalStateException(lab.log(output.name()));
        }
        double rate = output.read(row -> {}).rate();
        output.delete();
        return rate;
    }
}
