package io.weft.bench;

import com.google.common.collect.Maps;
import io.weft.bench.Figures.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "merge", description = "Weft and its peers on the same topics, with their outputs checked.")
final class MergeBenchmark implements Callable<Integer> {
    private static final Figure[] COLUMNS = {
        Figure.SECONDS,
        Figure.LOAD,
        Figure.FIRST_OUTPUT,
        Figure.RATE_ONCE_LOADED,
        Figure.CPU,
        Figure.STATE,
        Figure.OWN_TOPICS,
        Figure.MEMORY,
        Figure.HEAP
    };

    @Option(names = "--accounts", split = ",", defaultValue = "20000000")
    private List<Integer> accounts;

    @Option(names = "--payments", split = ",", defaultValue = "1000000,10000000")
    private List<Integer> payments;

    @Option(names = "--scenarios", split = ",", defaultValue = "avro,json,one_to_many")
    private List<Scenario> scenarios;

    @Option(names = "--contenders", split = ",", defaultValue = "weft,updated,global,table,flink,copy,floor")
    private List<Contender> contenders;

    @Option(names = "--runs", description = "Medians are reported. 0 only generates the data.")
    private int runs = 3;

    @Option(
            names = "--once",
            split = ",",
            defaultValue = "flink",
            description = "The contenders that are too slow to repeat.")
    private List<Contender> once;

    @Mixin
    private WeftOptions weft;

    @Option(names = "--chart", description = "An SVG file for the times of the first table.")
    private Path chart;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Lab lab = new Lab()) {
            for (Scenario scenario : scenarios) {
                for (int rows : accounts) {
                    for (int records : payments) {
                        Workload workload = new Workload(scenario, rows, records);
                        workload.publish(lab);
                        if (runs > 0) {
                            report(workload, measure(lab, workload));
                        }
                    }
                }
            }
        }
        return 0;
    }

    private Map<Contender, List<Figures>> measure(Lab lab, Workload workload) throws IOException, InterruptedException {
        Map<Contender, List<Figures>> measured = new LinkedHashMap<>();
        try (MergeRuns runner = new MergeRuns(lab, weft, workload)) {
            // The contenders take turns, so that a slow spell of the machine falls on all alike.
            for (int run = 0; run < runs; run++) {
                for (Contender contender : contenders) {
                    if (contender.canDo(workload.scenario()) && (run == runs / 2 || !once.contains(contender))) {
                        Figures figures = runner.run(contender);
                        measured.computeIfAbsent(contender, unused -> new ArrayList<>())
                                .add(figures);
                        System.err.println(contender + ": " + figures);
                    }
                }
            }
        }
        return measured;
    }

    private void report(Workload workload, Map<Contender, List<Figures>> measured) throws IOException {
        String title = String.format(
                Locale.ROOT, "%,d payments against %,d accounts", workload.payments(), workload.accounts());
        Lab.print("%n%s, %s; all outputs as expected%n", title, workload.scenario());
        Lab.printHeader(" | " + Figures.headings(COLUMNS) + " | runs");
        Map<Contender, Figures> medians = new EnumMap<>(Maps.transformValues(measured, Figures::median));
        Map<String, Double> times = new LinkedHashMap<>();
        medians.forEach((contender, figures) -> {
            String label = contender.label(workload.scenario());
            Lab.printRow(
                    label,
                    figures.cells(COLUMNS),
                    String.valueOf(measured.get(contender).size()));
            if (contender != Contender.UPDATED && contender != Contender.COPY) {
                times.put(label, figures.get(Figure.SECONDS));
            }
        });
        if (medians.containsKey(Contender.WEFT)) {
            Lab.print("");
            medians.forEach((contender, figures) -> compare(medians.get(Contender.WEFT), contender, figures));
        }
        if (chart != null) {
            Files.writeString(chart, BarChart.draw(title + ": cold start to last record", times));
            chart = null;
        }
    }

    private static void compare(Figures weft, Contender contender, Figures other) {
        String label = contender.label(Scenario.AVRO);
        if (contender.isPeer()) {
            Lab.print("%s takes %s times as long as Weft from a cold start.", label, other.ratio(Figure.SECONDS, weft));
        }
        if (contender == Contender.UPDATED) {
            Lab.print(
                    "After the updates, Weft has %s of its rate once loaded.",
                    other.ratio(Figure.RATE_ONCE_LOADED, weft));
        } else if (contender != Contender.WEFT && !Double.isNaN(other.get(Figure.RATE_ONCE_LOADED))) {
            Lab.print(
                    "Once loaded, Weft has %s times the rate of %s.",
                    weft.ratio(Figure.RATE_ONCE_LOADED, other), label);
        }
    }
}
