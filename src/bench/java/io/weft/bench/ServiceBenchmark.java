package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Publisher;
import io.weft.connector.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "service", description = "An HTTP reference with one call for each record, with every row checked.")
final class ServiceBenchmark implements Callable<Integer> {
    private static final String NAME = "service";
    private static final String TOPOLOGY = """
            name: service
            input: {name: t, %s, types: {id: INT}}
            references:
              r:
                http: {url: "http://127.0.0.1:%d/score/{id}"}
                types: {score: INT}
                match: {id: t.id}
                maxWorkers: %d
            outputs:
              out: {file: service-out.csv, fields: {id: t.id, score: r.score}}
            """;

    enum Input {
        FILE,
        TOPIC
    }

    @Parameters(description = "file or topic.")
    private List<Input> inputs = List.of(Input.values());

    @Option(names = "--calls")
    private int calls = 100_000;

    @Option(names = "--workers")
    private int workers = 64;

    @Option(names = "--millis", description = "That the service takes for a call.")
    private int millis = 20;

    @Override
    public Integer call() throws IOException, InterruptedException {
        double possible = workers * 1000.0 / millis;
        Lab.print("%,d calls of %d ms on %d workers, which allow %,.0f a second%n", calls, millis, workers, possible);
        Lab.printHeader("input | calls/s, from the first to the last | of what is possible | connections | whole run");
        try (Lab lab = new Lab()) {
            for (Input input : inputs) {
                try (SlowService service = new SlowService(Duration.ofMillis(millis))) {
                    double seconds = run(lab, input, service);
                    Lab.printRow(
                            input.name().toLowerCase(Locale.ROOT),
                            String.format(Locale.ROOT, "%,.0f", service.rate()),
                            String.format(Locale.ROOT, "%.0f%%", 100 * service.rate() / possible),
                            String.valueOf(service.connections()),
                            String.format(Locale.ROOT, "%.1f s", seconds));
                }
            }
        }
        return 0;
    }

    private double run(Lab lab, Input input, SlowService service) throws IOException, InterruptedException {
        List<String> records =
                IntStream.range(0, calls).mapToObj(id -> "{\"id\": " + id + "}").toList();
        FileUtils.deleteDirectory(lab.state(NAME).toFile());
        String place;
        ProcessBuilder weft;
        if (input == Input.FILE) {
            Files.write(lab.folder().resolve("service-in.jsonl"), records);
            place = "file: service-in.jsonl";
            weft = lab.weftAlone("1g", NAME, "run", "service.yaml");
        } else {
            lab.delete(NAME);
            new Topics(lab.cluster()).ensure("service-in", 4, Map.of());
            try (Publisher publisher = new Publisher(lab.cluster(), "service-in")) {
                records.forEach(record -> publisher.send(record.getBytes(UTF_8), record.getBytes(UTF_8)));
                publisher.flush();
            }
            place = "topic: service-in";
            weft = lab.weft("1g", NAME, "run", "service.yaml", "--until-end", "--from-beginning");
        }
        Files.writeString(lab.folder().resolve("service.yaml"), TOPOLOGY.formatted(place, service.port(), workers));
        double seconds = Lab.time(weft);
        check(Files.readAllLines(lab.folder().resolve("service-out.csv")), service);
        return seconds;
    }

    private void check(List<String> lines, SlowService service) {
        Set<String> expected = IntStream.range(0, calls)
                .mapToObj(id -> id + "," + SlowService.score(id))
                .collect(Collectors.toSet());
        if (lines.size() != calls + 1 || !expected.equals(Set.copyOf(lines.subList(1, lines.size())))) {
            throw new IllegalStateException("The output has wrong rows");
        } else if (service.calls() != calls) {
            throw new IllegalStateException("There were " + service.calls() + " calls for " + calls + " keys");
        }
    }
}
