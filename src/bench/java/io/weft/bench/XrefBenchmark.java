package io.weft.bench;

import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "xref", description = "A list's import, XREF_READ beside a query for each record, and a sequence.")
final class XrefBenchmark implements Callable<Integer> {
    enum Part {
        IMPORT,
        READ,
        SEQUENCE
    }

    @Option(
            names = "--parts",
            split = ",",
            defaultValue = "import,read,sequence",
            description = "read needs PostgreSQL, and imports too.")
    private Set<Part> parts;

    @Option(names = "--ids")
    private int ids = 10_000_000;

    @Option(names = "--payments")
    private int payments = 1_000_000;

    @Option(names = "--peer-payments", description = "The first of the payments, for the slow peer.")
    private int peerPayments = 200_000;

    @Option(names = "--calls")
    private int calls = 5_000_000;

    @Option(names = "--locations")
    private int locations = 270_000;

    @Override
    public Integer call() throws Exception {
        try (Lab lab = new Lab()) {
            ListRuns list = new ListRuns(lab, ids);
            if (parts.contains(Part.IMPORT) || parts.contains(Part.READ)) {
                double seconds = list.importIds();
                Lab.print(
                        "import of %,d ids in a %s heap: %.1f s with the JVM's start, %,.0f a second",
                        ids, ListRuns.HEAP, seconds, ids / seconds);
            }
            if (parts.contains(Part.READ)) {
                double weft = list.readByWeft(payments);
                double peer = list.readByQueries(peerPayments);
                Lab.print(
                        "records/s by XREF_READ in a %s heap: %,.0f; by a PostgreSQL query for each: %,.0f; ratio %.1f",
                        ListRuns.HEAP, weft, peer, weft / peer);
            }
            if (parts.contains(Part.SEQUENCE)) {
                Lab.print("%s", new SequenceRuns(lab, calls, locations).run());
            }
        }
        return 0;
    }
}
