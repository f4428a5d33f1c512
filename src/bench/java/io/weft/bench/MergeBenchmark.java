package io.weft.bench;

import io.weft.format.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "merge", description = "Weft and its peers on the same topics, with their outputs checked.")
final class MergeBenchmark implements Callable<Integer> {
    @Option(names = "--accounts")
    private int accounts = 20_000_000;

    @Option(names = "--payments")
    private int payments = 1_000_000;

    @Option(names = "--format", description = "avro or json")
    private Format format = Format.AVRO;

    @Option(names = "--runs", description = "Medians are reported.")
    private int runs = 3;

    @Option(
            names = "--contenders",
            split = ",",
            defaultValue = "weft,global,table",
            description = "${COMPLETION-CANDIDATES}")
    private List<Contender> contenders;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Workload workload = new Workload(format, accounts, payments);
        Map<Contender, List<Measurement>> measured = new LinkedHashMap<>();
        try (Lab lab = new Lab()) {
            workload.publish(lab.cluster());
            Digest expected = workload.expected();
            // Turn by turn, so that a slow spell of the machine falls on all alike.
            for (int run = 0; run < runs; run++) {
                for (Contender contender : contenders) {
                    Measurement measurement = Measurement.take(lab, workload, contender, expected);
                    System.err.println(contender + ": " + measurement);
                    measured.computeIfAbsent(contender, unused -> new ArrayList<>())
                            .add(measurement);
                }
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%,d payments against %,d accounts in %s; medians of %d; all outputs equal%n%n",
                payments,
                accounts,
                format,
                runs);
        System.out.println(
                "| | cold start to last record | records/s once loaded | state on disk |\n| --- | --- | --- | --- |");
        measured.forEach(
                (contender, all) -> System.out.println("| " + contender + " | " + Measurement.median(all) + " |"));
        return 0;
    }
}
