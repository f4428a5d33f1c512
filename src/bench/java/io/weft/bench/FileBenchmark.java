package io.weft.bench;

import com.google.common.base.Strings;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "files", description = "CSV against CSV, on the embedded broker, beside DuckDB; and the quick start.")
final class FileBenchmark implements Callable<Integer> {
    private static final String TOPOLOGY = """
            name: files
            input: {name: txn, file: payments.csv}
            references:
              account: {file: accounts.csv, match: {account_id: txn.acct_no}}
            outputs:
              enriched:
                file: enriched.csv
                fields: {payment_id: txn.payment_id, acct_no: txn.acct_no, cents: txn.cents, holder: account.name, branch: account.branch_code}
            """;
    private static final String QUERY = """
            COPY (SELECT payment_id, acct_no, cents, name, branch_code FROM read_csv('payments.csv', all_varchar = true)
              LEFT JOIN read_csv('accounts.csv', all_varchar = true) ON account_id = acct_no) TO 'enriched.csv'""";

    @Option(names = "--accounts")
    private int accounts = 20_000_000;

    @Option(names = "--payments")
    private int payments = 1_000_000;

    @Option(names = "--heap")
    private String heap = Contender.HEAP;

    @Option(names = "--runs")
    private int runs = 3;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Workload workload = new Workload(Scenario.AVRO, accounts, payments);
        try (Lab lab = new Lab()) {
            write(
                    lab.folder().resolve("accounts.csv"),
                    Workload.ACCOUNT,
                    accounts,
                    number -> Workload.account(number * Workload.SHUFFLE % accounts));
            write(lab.folder().resolve("payments.csv"), Workload.PAYMENT, payments, workload::payment);
            Files.writeString(lab.folder().resolve("files.yaml"), TOPOLOGY);
            for (int run = 0; run < runs; run++) {
                Lab.print(
                        "the quick start: %.1f s",
                        Lab.time(embedded(
                                lab,
                                Path.of("topologies/quickstart.yaml")
                                        .toAbsolutePath()
                                        .toString())));
                report(lab, workload, "Weft", embedded(lab, "files.yaml"));
                report(lab, workload, "DuckDB", lab.outsider(heap, "duckdb", "DuckPeer", QUERY));
            }
        }
        return 0;
    }

    private ProcessBuilder embedded(Lab lab, String topology) throws IOException {
        FileUtils.deleteDirectory(lab.state("files").toFile());
        ProcessBuilder builder = lab.weft(heap, "files", "run", topology);
        builder.environment().remove("WEFT_BOOTSTRAP_SERVER");
        return builder;
    }

    private static void report(Lab lab, Workload workload, String name, ProcessBuilder process)
            throws IOException, InterruptedException {
        Footprint footprint = Footprint.of(process, lab.state("files"));
        Digest written = new Digest();
        try (Stream<String> lines = Files.lines(lab.folder().resolve("enriched.csv"))) {
            lines.skip(1)
                    .forEach(line -> written.add(Stream.of(line.split(",", -1))
                            .map(Strings::emptyToNull)
                            .toArray()));
        }
        written.requireEqualTo(workload.expected(), name);
        Files.delete(lab.folder().resolve("enriched.csv"));
        Lab.print("%s: %.1f s, %,.0f MB of anonymous memory", name, footprint.seconds(), footprint.memoryBytes() / 1e6);
    }

    /** No value needs quotes. */
    private static void write(Path file, Schema schema, int count, IntFunction<Object[]> rows) throws IOException {
        try (BufferedWriter lines = Files.newBufferedWriter(file)) {
            lines.write(schema.getFields().stream().map(Schema.Field::name).collect(Collectors.joining(",", "", "\n")));
            for (int number = 0; number < count; number++) {
                lines.write(StringUtils.join(rows.apply(number), ',') + "\n");
            }
        }
    }
}
