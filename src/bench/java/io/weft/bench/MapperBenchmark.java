package io.weft.bench;

import io.weft.connector.ConnectorCatalog;
import io.weft.connector.kafka.TopicSource;
import io.weft.connector.kafka.TopicTarget;
import io.weft.format.MessageDecoder;
import io.weft.format.MessageEncoder;
import io.weft.plan.Mapper;
import io.weft.plan.Plan;
import io.weft.plan.Planner;
import io.weft.record.Frame;
import io.weft.record.Type;
import io.weft.runtime.Connectors;
import io.weft.support.Problems;
import io.weft.topology.Overrides;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine.Command;

/** Decodes, maps and encodes a flat 20-field Avro record. A condition, never evaluated here, picks the advanced mapper. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
        value = 2,
        jvmArgs = {"-XX:+UseParallelGC", "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"})
public class MapperBenchmark {
    private static final int FIELDS = 20;
    private static final int RECORDS = 1024;
    private static final List<String> TYPES = List.of(
            "\"string\"",
            "\"long\"",
            "[\"null\", \"string\"]",
            "{\"type\": \"bytes\", \"logicalType\": \"decimal\", \"precision\": 12, \"scale\": 2}",
            "{\"type\": \"long\", \"logicalType\": \"timestamp-micros\"}");

    @Param({"simple", "advanced"})
    public String mapper;

    private final byte[][] messages = new byte[RECORDS][];
    private MessageDecoder decoder;
    private Mapper chosen;
    private MessageEncoder encoder;
    private Frame empty;
    private int next;

    @Command(name = "mappers", description = "The simple mapper against the advanced one, by JMH.")
    static final class Launcher implements Callable<Integer> {
        @Override
        public Integer call() throws RunnerException {
            new Runner(new OptionsBuilder()
                            .include(MapperBenchmark.class.getName())
                            .build())
                    .run();
            return 0;
        }
    }

    @Setup
    public void plan() throws IOException {
        Path folder = Files.createTempDirectory("weft-mappers");
        Files.writeString(
                folder.resolve("in.avsc"),
                IntStream.range(0, FIELDS)
                        .mapToObj(i -> "{\"name\": \"f" + i + "\", \"type\": " + TYPES.get(i % TYPES.size()) + "}")
                        .collect(Collectors.joining(
                                ",", "{\"type\": \"record\", \"name\": \"In\", \"fields\": [", "]}")));
        Path file = Files.writeString(folder.resolve("job.yaml"), """
                name: mappers
                input: {name: t, topic: in, format: avro, schema: in.avsc}
                outputs:
                  out: {topic: out, format: avro, fields: {%s}%s}
                """.formatted(
                IntStream.range(0, FIELDS).mapToObj(i -> "g" + i + ": t.f" + i).collect(Collectors.joining(", ")),
                mapper.equals("simple") ? "" : ", where: t._matched"));
        Problems problems = new Problems();
        ConnectorCatalog catalog = ConnectorCatalog.withoutRegistry();
        Plan plan = Planner.plan(Connectors.readTopology(file, Overrides.NONE, problems), catalog, problems);
        TopicSource source = (TopicSource) plan.input().source();
        decoder = source.values().decoder(plan.input().projection());
        chosen = Mapper.of(plan.outputs().get(0));
        encoder = ((TopicTarget) plan.outputs().get(0).target()).values();
        empty = new Frame(plan.slots());
        MessageEncoder writer = catalog.messages().encoder(source.endpoint().settings(), source.type());
        SplittableRandom random = new SplittableRandom(1);
        Arrays.setAll(
                messages,
                unused -> writer.encode(source.type().fields().stream()
                        .map(field -> value(field.type(), random))
                        .toArray()));
        PathUtils.deleteDirectory(folder);
    }

    private static Object value(Type type, SplittableRandom random) {
        return switch (type.kind()) {
            case VARCHAR -> "text " + Long.toString(random.nextLong(1L << 50), 36);
            case BIGINT -> random.nextLong(10_000_000_000L);
            case DECIMAL -> BigDecimal.valueOf(random.nextLong(100_000_000), 2);
            default ->
                Instant.ofEpochSecond(random.nextLong(1_600_000_000, 1_800_000_000), 1000 * random.nextInt(1_000_000));
        };
    }

    @Benchmark
    public byte[] decodeMapEncode() {
        next = (next + 1) % RECORDS;
        return encoder.encode(chosen.map(
                empty.with(Plan.INPUT_SLOT, decoder.decode(messages[next]).values())));
    }
}
