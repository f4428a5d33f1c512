package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ClusterSettings;
import io.weft.connector.kafka.Publisher;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** A scratch folder and a broker in a process of its own, on the same cores as the contenders. */
public final class Lab implements Closeable {
    private static final String WEFT = Path.of("bin/weft").toAbsolutePath().toString();

    /** Names a folder to keep, so that the next benchmark finds its topics already filled. */
    private static final String KEPT = System.getenv("WEFT_BENCH_DIR");

    private final Path folder = KEPT == null
            ? Files.createTempDirectory("weft-bench")
            : Files.createDirectories(Path.of(KEPT).toAbsolutePath());
    private final Process broker;
    private final Cluster cluster;

    public Lab() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        broker = command(
                        "1g",
                        "broker",
                        List.of(WEFT, "broker", "--port", String.valueOf(port), "--state-dir", "broker"))
                .start();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        cluster = Cluster.connect(
                new ClusterSettings("127.0.0.1:" + port, Map.of()), Retrier.upTo(Duration.ofMinutes(1)), true);
    }

    public Path folder() {
        return folder;
    }

    public Cluster cluster() {
        return cluster;
    }

    /** {@code bin/weft} against this broker, logging to {@code NAME.log}. */
    public ProcessBuilder weft(String heap, String name, String... arguments) {
        ProcessBuilder builder = command(
                heap, name, Stream.concat(Stream.of(WEFT), Stream.of(arguments)).toList());
        builder.environment().put("WEFT_BOOTSTRAP_SERVER", cluster.settings().bootstrapServer());
        builder.environment().put("WEFT_STATE_DIR", state(name).toString());
        return builder;
    }

    /** A peer, with the collector, the page size and the inlining that Weft's launcher picks on Linux. */
    public ProcessBuilder java(String heap, String name, Class<?> main, String... arguments) {
        return java(heap, name, System.getProperty("java.class.path"), main.getName(), arguments);
    }

    /** A peer from {@code src/bench/peers}. */
    ProcessBuilder outsider(String heap, String name, String main, String... arguments) {
        Path built = Path.of("target/peers").toAbsolutePath();
        return java(
                heap,
                name,
                built.resolve("classes") + File.pathSeparator + built.resolve("dependency/*"),
                "io.weft.peers." + main,
                arguments);
    }

    private ProcessBuilder java(String heap, String name, String classPath, String main, String... arguments) {
        List<String> words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+UseParallelGC",
                "-XX:+UseTransparentHugePages",
                "-XX:FreqInlineSize=100",
                "-XX:InlineSmallCode=800",
                "-cp",
                classPath,
                main));
        words.addAll(List.of(arguments));
        return command(heap, name, words);
    }

    String log(String name) throws IOException {
        return Files.readString(folder.resolve(name + ".log"));
    }

    /** Sends rows, keyed by one of their fields, and returns the bytes of their messages. */
    long publish(String topic, Codec codec, int count, int keyField, IntFunction<Object[]> rows) {
        long bytes = 0;
        try (Publisher publisher = new Publisher(cluster, topic)) {
            for (int number = 0; number < count; number++) {
                Object[] row = rows.apply(number);
                byte[] message = codec.encode(row);
                publisher.send(row[keyField].toString().getBytes(UTF_8), message);
                bytes += message.length;
            }
            publisher.flush();
        }
        return bytes;
    }

    public Path state(String name) {
        return folder.resolve(name + "-state");
    }

    /** Runs the process to its end, and returns its wall time in seconds. */
    public static double time(ProcessBuilder builder) throws IOException, InterruptedException {
        long began = System.nanoTime();
        requireSuccess(builder, builder.start().waitFor());
        return (System.nanoTime() - began) / 1e9;
    }

    static void requireSuccess(ProcessBuilder builder, int code) throws IOException {
        if (code != 0) {
            throw new IllegalStateException("Exit code " + code + ":\n"
                    + Files.readString(builder.redirectOutput().file().toPath()));
        }
    }

    static Process terminate(Process process) {
        process.destroy();
        return process;
    }

    /** A line of results. */
    static void print(String pattern, Object... values) {
        System.out.println(String.format(Locale.ROOT, pattern, values));
    }

    private ProcessBuilder command(String heap, String name, List<String> words) {
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(name + ".log").toFile());
        builder.environment().merge("JAVA_OPTS", "-Xmx" + heap, (own, size) -> size + " " + own);
        return builder;
    }

    @Override
    public void close() throws IOException {
        cluster.close();
        broker.destroy();
        broker.onExit().join();
        if (KEPT == null) {
            PathUtils.deleteDirectory(folder);
        }
    }
}
