package io.weft.bench;

import java.util.Locale;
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
            ListTrial list = new ListTrial(lab, ids);
            if (parts.contains(Part.IMPORT) || parts.contains(Part.READ)) {
                double seconds = list.importIds();
                report(
                        "import of %,d ids in a %s heap: %.1f s with the JVM's start, %,.0f a second",
                        ids, ListTrial.HEAP, seconds, ids / seconds);
            }
            if (parts.contains(Part.READ)) {
                Measurement weft = list.readByWeft(payments);
                report(
                        "XREF_READ of %,d payments in a %s heap (cold start | records/s | state): %s",
                        payments, ListTrial.HEAP, weft);
                Measurement peer = list.readByQueries(peerPayments);
                report("a PostgreSQL query for each of %,d payments: %s", peerPayments, peer);
                report("XREF_READ is %.1f times as fast", weft.recordsPerSecond() / peer.recordsPerSecond());
            }
            if (parts.contains(Part.SEQUENCE)) {
                report("%s", new SequenceTrial(lab, calls, locations).run());
            }
        }
        return 0;
    }

    private static void report(String line, Object... figures) {
        System.out.printf(Locale.ROOT, line + "%n", figures);
    }
}
