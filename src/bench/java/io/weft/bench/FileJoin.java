package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The payments and accounts of a workload as CSV or JSON Lines files, and their join to a file of the same format. */
record FileJoin(Workload workload, boolean json) {
    private static final int CHUNK_ROWS = 50_000;

    private String ending() {
        return json ? ".jsonl" : ".csv";
    }

    private String accounts() {
        return "accounts-" + workload.accounts() + ending();
    }

    private String payments() {
        return "payments-" + workload.accounts() + "-" + workload.payments() + ending();
    }

    private String output() {
        return "enriched" + ending();
    }

    /** Generates the two files, unless an earlier benchmark has. */
    List<Path> ensureFiles(Path folder) throws IOException {
        return List.of(
                ensure(folder.resolve(accounts()), Workload.ACCOUNT, workload.accounts(), workload::shuffledAccount),
                ensure(folder.resolve(payments()), Workload.PAYMENT, workload.payments(), workload::payment));
    }

    private Path ensure(Path file, Schema schema, int count, IntFunction<Object[]> rows) throws IOException {
        if (Files.exists(file)) {
            return file;
        }
        System.err.println("Generating " + file.getFileName());
        Path draft = file.resolveSibling("unfinished");
        try (OutputStream out = Files.newOutputStream(draft)) {
            if (!json) {
                out.write((Encoders.csv(schema.getFields().stream()
                                        .map(Schema.Field::name)
                                        .toArray()) + "\n")
                        .getBytes(UTF_8));
            }
            for (int first = 0; first < count; first += CHUNK_ROWS) {
                out.write(IntStream.range(first, Math.min(count, first + CHUNK_ROWS))
                        .parallel()
                        .mapToObj(number -> line(schema, rows.apply(number)))
                        .collect(Collectors.joining("\n", "", "\n"))
                        .getBytes(UTF_8));
            }
        }
        return Files.move(draft, file);
    }

    private String line(Schema schema, Object[] row) {
        return json ? Encoders.json(schema, row) : Encoders.csv(row);
    }

    String topology() {
        return """
                name: files
                input: {name: txn, file: %s}
                references:
                  account: {file: %s, match: {account_id: txn.acct_no}}
                outputs:
                  enriched: {file: %s, fields: %s}
                """.formatted(payments(), accounts(), output(), Workload.FIELDS);
    }

    /** The same join in DuckDB. Like Weft, it takes every column of a CSV file as text. */
    String query() {
        String read = json ? "read_ndjson('%s')" : "read_csv('%s', all_varchar = true)";
        return "COPY (SELECT payment_id, acct_no, cents, name AS holder, branch_code AS branch FROM "
                + read.formatted(payments()) + " LEFT JOIN " + read.formatted(accounts())
                + " ON account_id = acct_no) TO '" + output() + "'" + (json ? " (FORMAT json)" : "");
    }

    Digest expected() {
        return Digest.of(
                workload.payments(),
                (digest, number) -> digest.addText(line(
                        Workload.ENRICHED,
                        workload.enriched(workload.payment(number)).get(0))));
    }

    /** Reads the output file, and deletes it. */
    Digest takeOutput(Path folder) throws IOException {
        Digest written = new Digest();
        try (Stream<String> lines = Files.lines(folder.resolve(output()))) {
            lines.skip(json ? 0 : 1).forEach(written::addText);
        }
        Files.delete(folder.resolve(output()));
        return written;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%,d against %,d rows of %s",
                workload.payments(),
                workload.accounts(),
                json ? "JSON Lines" : "CSV");
    }
}
