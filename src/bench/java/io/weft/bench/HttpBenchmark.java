package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Topics;
import io.weft.support.Futures;
import io.weft.testing.Http;
import java.io.BufferedWriter;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "http", description = "Xref lookups over HTTP, with every answer checked.")
final class HttpBenchmark implements Callable<Integer> {
    private static final String TOPOLOGY = """
            name: http-benchmark
            input: {name: t, topic: http-in, types: {id: VARCHAR}}
            outputs:
              out: {topic: http-out, fields: {id: "XREF_READ('http', t.id)"}}
            """;

    @Option(names = "--ids")
    private int ids = 1_000_000;

    @Option(names = "--connections")
    private int connections = 8;

    @Option(names = "--rate", description = "Lookups a second in the paced round.")
    private int rate = 10_000;

    @Option(names = "--seconds", description = "Of each round, and of the warm-up.")
    private int seconds = 20;

    private int port;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Lab lab = new Lab()) {
            Process weft = start(lab);
            try {
                round(true, 0);
                System.out.printf(
                        Locale.ROOT, "%,d ids, asked for at random over %d connections%n%n", ids, connections);
                System.out.println("| | lookups/s | p50 | p99 | p99.9 |\n| --- | --- | --- | --- | --- |");
                report("found, paced", round(true, rate));
                report("found, flat out", round(true, 0));
                report("absent, flat out", round(false, 0));
            } finally {
                weft.destroy();
                weft.waitFor();
            }
        }
        return 0;
    }

    private Process start(Lab lab) throws IOException, InterruptedException {
        try (BufferedWriter file = Files.newBufferedWriter(lab.folder().resolve("http.ids"))) {
            for (int id = 0; id < ids; id++) {
                file.write("old-" + id + "|new-" + id + "\n");
            }
        }
        Lab.time(lab.weft("1g", "http-import", "xref", "import", "http", "http.ids", "--overwrite"));
        new Topics(lab.cluster()).ensure("http-in", 1, Map.of());
        Files.writeString(lab.folder().resolve("http.yaml"), TOPOLOGY);
        port = Http.freePort();
        Process weft = lab.weft("1g", "http", "run", "http.yaml", "--http", "127.0.0.1:" + port)
                .start();
        while (Http.status(port, "/health/ready") != 200) {
            if (weft.waitFor(100, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException(Files.readString(lab.folder().resolve("http.log")));
            }
        }
        return weft;
    }

    /**
     * @param pace lookups a second, or 0 for as many as it can
     * @return the sorted latencies in nanoseconds
     */
    private long[] round(boolean present, int pace) {
        long interval = pace == 0 ? 0 : TimeUnit.SECONDS.toNanos(connections) / pace;
        long began = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(100);
        List<Callable<long[]>> clients = IntStream.range(0, connections)
                .<Callable<long[]>>mapToObj(
                        client -> () -> ask(present, began + interval * client / connections, interval))
                .toList();
        return Futures.inParallel("client", connections, clients).stream()
                .flatMapToLong(LongStream::of)
                .sorted()
                .toArray();
    }

    /**
     * A bare socket, since a client library would take more of the shared cores than the server does. A paced lookup is
     * timed from when it was due, so a pause counts against every lookup that it delays.
     */
    private long[] ask(boolean present, long first, long interval) throws IOException {
        LongStream.Builder latencies = LongStream.builder();
        SplittableRandom random = new SplittableRandom(first);
        byte[] buffer = new byte[1024];
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.setTcpNoDelay(true);
            long end = first + TimeUnit.SECONDS.toNanos(seconds);
            for (long due = first; System.nanoTime() < end; due = interval == 0 ? System.nanoTime() : due + interval) {
                while (System.nanoTime() < due) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                int id = random.nextInt(ids) + (present ? 0 : ids);
                socket.getOutputStream()
                        .write(("GET /xref/http/old-" + id + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
                String reply = "";
                while (!reply.endsWith("}")) {
                    reply += new String(buffer, 0, socket.getInputStream().read(buffer), UTF_8);
                }
                latencies.add(System.nanoTime() - due);
                if (!(present ? reply.endsWith("\"new-" + id + "\"}") : reply.startsWith("HTTP/1.1 404"))) {
                    throw new IllegalStateException("A wrong answer for " + id + ":\n" + reply);
                }
            }
        }
        return latencies.build().toArray();
    }

    private void report(String name, long[] latencies) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %.2f ms | %.2f ms | %.2f ms |%n",
                name,
                latencies.length / seconds,
                millis(latencies, 0.5),
                millis(latencies, 0.99),
                millis(latencies, 0.999));
    }

    private static double millis(long[] sorted, double share) {
        return sorted[(int) (sorted.length * share)] / 1e6;
    }
}
