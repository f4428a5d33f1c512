package io.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    @Option(names = "--accounts", split = ",", defaultValue = "20000000")
    private List<Integer> accounts;

    @Option(names = "--payments", split = ",", defaultValue = "1000000,10000000")
    private List<Integer> payments;

    @Option(names = "--scenarios", split = ",", defaultValue = "avro,json,one_to_many")
    private List<Scenario> scenarios;

    @Option(names = "--contenders", split = ",", defaultValue = "weft,global,table,flink,floor")
    private List<Contender> contenders;

    @Option(names = "--runs", description = "Medians are reported.")
    private int runs = 3;

    @Option(names = "--slow", paramLabel = "SECONDS", description = "If Flink takes longer, it is run only once.")
    private int slow = 300;

    @Option(names = "--chart", description = "An SVG file for the times of the first table.")
    private Path chart;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Lab lab = new Lab()) {
            for (Scenario scenario : scenarios) {
                for (int rows : accounts) {
                    for (int records : payments) {
                        Workload workload = new Workload(scenario, rows, records);
                        report(workload, measure(lab, workload));
                    }
                }
            }
        }
        return 0;
    }

    private Map<Contender, List<Measurement>> measure(Lab lab, Workload workload)
            throws IOException, InterruptedException {
        workload.publish(lab);
        Digest expected = workload.expected();
        Map<Contender, List<Measurement>> measured = new LinkedHashMap<>();
        contenders.stream()
                .filter(contender -> contender.canDo(workload.scenario()))
                .forEach(contender -> measured.put(contender, new ArrayList<>()));
        // Turn by turn, so that a slow spell of the machine falls on all alike.
        for (int run = 0; run < runs; run++) {
            for (Map.Entry<Contender, List<Measurement>> entry : measured.entrySet()) {
                if (run == 0
                        || entry.getKey() != Contender.FLINK
                        || entry.getValue().get(0).seconds() <= slow) {
                    entry.getValue().add(Measurement.take(lab, workload, entry.getKey(), expected));
                    System.err.println(entry.getKey() + ": " + entry.getValue().get(run));
                }
            }
        }
        return measured;
    }

    private void report(Workload workload, Map<Contender, List<Measurement>> measured) throws IOException {
        String title = String.format(
                Locale.ROOT, "%,d payments against %,d accounts", workload.payments(), workload.accounts());
        Lab.print("%n%s, %s; all outputs as expected%n%n%s", title, workload.scenario(), Measurement.HEADER);
        Map<String, Double> times = new LinkedHashMap<>();
        measured.forEach((contender, all) -> {
            Lab.print("| %s | %s | %d |", contender.label(workload.scenario()), Measurement.median(all), all.size());
            times.put(
                    contender.label(workload.scenario()),
                    Measurement.median(all).seconds());
        });
        if (chart != null) {
            Files.writeString(chart, BarChart.draw(title + ": cold start to last record", times));
            chart = null;
        }
    }
}
