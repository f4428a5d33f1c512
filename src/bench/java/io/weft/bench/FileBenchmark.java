package io.weft.bench;

import static io.weft.bench.Figures.Figure.CPU;
import static io.weft.bench.Figures.Figure.HEAP;
import static io.weft.bench.Figures.Figure.MEMORY;
import static io.weft.bench.Figures.Figure.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "files", description = "A join of two files beside DuckDB, and the quick start beside its check.")
final class FileBenchmark implements Callable<Integer> {
    private static final String NAME = "files";

    enum Case {
        CSV,
        JSONL,
        /** CSV with a tenth of the accounts, to show whether memory grows with the reference. */
        SMALL_REFERENCE,
        /** CSV with as many payments as accounts, to show whether memory grows with the input. */
        LONG_INPUT,
        QUICKSTART;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Parameters(paramLabel = "CASE", description = "Default: all of ${COMPLETION-CANDIDATES}.")
    private List<Case> cases = new ArrayList<>();

    @Option(names = "--accounts")
    private int accounts = 20_000_000;

    @Option(names = "--payments")
    private int payments = 1_000_000;

    @Option(names = "--runs", description = "Medians are reported. 0 only generates the data.")
    private int runs = 3;

    @Mixin
    private WeftOptions weft;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Case> chosen = cases.isEmpty() ? List.of(Case.values()) : cases;
        try (Lab lab = new Lab()) {
            Lab.print("Medians of %d; outputs checked%n", runs);
            Lab.printHeader("job | Weft | DuckDB | ratio | " + Figures.headings(CPU) + " | DuckDB | "
                    + Figures.headings(MEMORY) + " | DuckDB | " + Figures.headings(HEAP));
            for (Case each : chosen) {
                if (each != Case.QUICKSTART) {
                    compare(lab, join(each));
                }
            }
            if (chosen.contains(Case.QUICKSTART) && runs > 0) {
                quickStart(lab);
            }
        }
        return 0;
    }

    private FileJoin join(Case chosen) {
        return new FileJoin(
                new Workload(
                        Scenario.JSON,
                        chosen == Case.SMALL_REFERENCE ? accounts / 10 : accounts,
                        chosen == Case.LONG_INPUT ? accounts : payments),
                chosen == Case.JSONL);
    }

    private void compare(Lab lab, FileJoin join) throws IOException, InterruptedException {
        List<Path> inputs = join.ensureFiles(lab.folder());
        if (runs == 0) {
            return;
        }
        Digest expected = join.expected();
        List<Figures> wefts = new ArrayList<>();
        List<Figures> ducks = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            Files.writeString(lab.folder().resolve(NAME + ".yaml"), join.topology());
            wefts.add(measure(lab, inputs, weft.alone(lab, NAME, "run", NAME + ".yaml")));
            join.takeOutput(lab.folder()).requireEqualTo(expected, "Weft");
            ducks.add(measure(lab, inputs, lab.outsider(Contender.HEAP, NAME, "DuckPeer", join.query())));
            join.takeOutput(lab.folder()).requireEqualTo(expected, "DuckDB");
        }
        Figures own = Figures.median(wefts);
        Figures duck = Figures.median(ducks);
        Lab.printRow(
                join.toString(),
                own.cells(SECONDS),
                duck.cells(SECONDS),
                own.ratio(SECONDS, duck),
                own.cells(CPU),
                duck.cells(CPU),
                own.cells(MEMORY),
                duck.cells(MEMORY),
                own.cells(HEAP));
    }

    private void quickStart(Lab lab) throws IOException, InterruptedException {
        String topology = Path.of("topologies/quickstart.yaml").toAbsolutePath().toString();
        List<Figures> checks = new ArrayList<>();
        List<Figures> starts = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            checks.add(measure(lab, List.of(), weft.alone(lab, NAME, "check", topology)));
            starts.add(measure(lab, List.of(), weft.alone(lab, NAME, "run", topology)));
        }
        Figures start = Figures.median(starts);
        Figures check = Figures.median(checks);
        Lab.print(
                "%nThe quick start takes %s, which is %s times the %s of 'weft check' on it.",
                start.cells(SECONDS), start.ratio(SECONDS, check), check.cells(SECONDS));
    }

    private static Figures measure(Lab lab, List<Path> inputs, ProcessBuilder builder)
            throws IOException, InterruptedException {
        FileUtils.deleteDirectory(lab.state(NAME).toFile());
        Lab.warmFiles(inputs);
        Figures figures = Figures.of(Footprint.of(builder, lab.state(NAME)), "", 0)
                .with(HEAP, WeftOptions.heapMegabytes(lab, NAME));
        System.err.print(lab.log(NAME));
        return figures;
    }
}
