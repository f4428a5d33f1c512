package io.weft.bench;

import static io.weft.bench.Figures.Figure.CPU;
import static io.weft.bench.Figures.Figure.CPU_ONCE_LOADED;
import static io.weft.bench.Figures.Figure.LOAD;
import static io.weft.bench.Figures.Figure.RATE_AFTER_LOAD;
import static io.weft.bench.Figures.Figure.RATE_ONCE_LOADED;
import static io.weft.bench.Figures.Figure.SECONDS;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "shapes",
        description = "Each shape of job beside a bare copy of its input topic, with the outputs checked.")
final class ShapeBenchmark implements Callable<Integer> {
    private static final String CATCH_UP = "catch-up";

    @Parameters(
            paramLabel = "SHAPE",
            completionCandidates = Names.class,
            description = "Default: all of ${COMPLETION-CANDIDATES}.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--size", description = "Input records, and reference rows.")
    private int size = 2_000_000;

    @Option(names = "--runs", description = "Medians are reported. 0 only generates the data.")
    private int runs = 3;

    @Option(names = "--no-copy", description = "Runs Weft alone, as for a profile.")
    private boolean alone;

    @Mixin
    private WeftOptions weft;

    @Spec
    private CommandSpec spec;

    static final class Names extends ArrayList<String> {
        Names() {
            super(new Shapes(1000).all().keySet());
            add(CATCH_UP);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException, SQLException {
        if (!new Names().containsAll(names)) {
            throw new ParameterException(spec.commandLine(), "The shapes are " + String.join(", ", new Names()));
        }
        List<String> chosen = names.isEmpty() ? new Names() : names;
        Shapes shapes = new Shapes(size);
        Map<String, Shape> all = shapes.all();
        try (Lab lab = new Lab()) {
            Workload.writeSchemas(lab.folder(), Shapes.WIDE, Shapes.WIDE_ENRICHED);
            Lab.print(
                    "%,d records; medians of %d; outputs checked; each ratio is Weft's figure over the copy's%n",
                    size, runs);
            Lab.printHeader("shape | " + Figures.headings(LOAD, RATE_AFTER_LOAD) + " | copy | ratio | "
                    + Figures.headings(RATE_ONCE_LOADED) + " | copy | ratio | " + Figures.headings(CPU)
                    + " | copy | " + Figures.headings(CPU_ONCE_LOADED) + " | copy");
            for (String name : chosen) {
                if (all.containsKey(name)) {
                    compare(lab, name, all.get(name), shapes.workload());
                }
            }
            if (chosen.contains(CATCH_UP) && runs > 0) {
                catchUp(lab, shapes.workload());
            }
        }
        return 0;
    }

    private void compare(Lab lab, String name, Shape shape, Workload workload)
            throws IOException, InterruptedException, SQLException {
        shape.publish(lab);
        if (runs == 0) {
            return;
        }
        List<Figures> wefts = new ArrayList<>();
        List<Figures> copies = new ArrayList<>();
        try (ShapeRuns runner = new ShapeRuns(lab, weft, shape, workload)) {
            for (int run = 0; run < runs; run++) {
                wefts.add(runner.weft());
                System.err.println(name + ": " + wefts.get(run));
                copies.add(alone ? new Figures() : runner.copy());
            }
        }
        Figures own = Figures.median(wefts);
        Figures copy = Figures.median(copies);
        Lab.printRow(
                name,
                own.cells(LOAD, RATE_AFTER_LOAD),
                copy.cells(RATE_AFTER_LOAD),
                own.ratio(RATE_AFTER_LOAD, copy),
                own.cells(RATE_ONCE_LOADED),
                copy.cells(RATE_ONCE_LOADED),
                own.ratio(RATE_ONCE_LOADED, copy),
                own.cells(CPU),
                copy.cells(CPU),
                own.cells(CPU_ONCE_LOADED),
                copy.cells(CPU_ONCE_LOADED));
    }

    /** The runs have only enough records to check the store, and a run with nothing to load shows what is start-up. */
    private void catchUp(Lab lab, Workload whole) throws IOException, InterruptedException {
        Workload workload = new Workload(whole.scenario(), size, 1000);
        workload.publish(lab);
        List<Figures> firsts = new ArrayList<>();
        List<Figures> idles = new ArrayList<>();
        List<Figures> catchUps = new ArrayList<>();
        try (UpdatedStore stale = new UpdatedStore(lab, weft, workload, 1)) {
            for (int run = 0; run < runs; run++) {
                RowTopic first = RowTopic.create(lab, "first", Workload.ENRICHED);
                firsts.add(load(lab, workload, workload.accountsTopic(), first, workload.expectedMessages()));
                RowTopic idle = RowTopic.create(lab, "idle", Workload.ENRICHED);
                lab.copyStores(first.name(), idle.name());
                idles.add(load(lab, workload, workload.accountsTopic(), idle, workload.expectedMessages()));
                RowTopic behind = RowTopic.create(lab, "behind", Workload.ENRICHED);
                stale.restoreFor(behind.name());
                catchUps.add(load(lab, workload, stale.topic(), behind, workload.expectedAfterUpdates(1)));
                for (RowTopic output : List.of(first, idle, behind)) {
                    output.delete();
                }
            }
        }
        Figures first = Figures.median(firsts);
        Figures idle = Figures.median(idles);
        Figures behind = Figures.median(catchUps);
        Lab.print("");
        Lab.printHeader("a run that | " + Figures.headings(SECONDS, CPU));
        Lab.printRow("has nothing to load", idle.cells(SECONDS, CPU));
        Lab.printRow("loads every row", first.cells(SECONDS, CPU));
        Lab.printRow("catches up on an update of every row", behind.cells(SECONDS, CPU));
        Lab.print(
                "%nLess the run with nothing to load, a catch-up takes %.2f times as long as a first load, and %.2f times its CPU.",
                (behind.get(SECONDS) - idle.get(SECONDS)) / (first.get(SECONDS) - idle.get(SECONDS)),
                (behind.get(CPU) - idle.get(CPU)) / (first.get(CPU) - idle.get(CPU)));
    }

    private Figures load(Lab lab, Workload workload, String accounts, RowTopic output, Digest expected)
            throws IOException, InterruptedException {
        lab.warm(List.of(accounts));
        String topology = workload.topologyText(workload.paymentsTopic(), accounts, "");
        Footprint process = Footprint.of(weft.run(lab, output.name(), topology), lab.state(output.name()));
        System.err.print(lab.log(output.name()));
        output.checkMessages(expected);
        return Figures.of(process, "", workload.payments());
    }
}
