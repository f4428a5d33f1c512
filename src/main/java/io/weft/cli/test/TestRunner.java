package io.weft.cli.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.MoreExecutors;
import io.weft.connector.StorePlan;
import io.weft.connector.kafka.Tuning;
import io.weft.format.RowReader;
import io.weft.merge.Destination;
import io.weft.merge.ScratchRecord;
import io.weft.merge.Workers;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.Plan;
import io.weft.plan.Planner;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.record.RecordType;
import io.weft.reference.Reference;
import io.weft.runtime.streams.MergeTopology;
import io.weft.runtime.streams.TaskContext;
import io.weft.runtime.streams.TaskInput;
import io.weft.store.BulkLoad;
import io.weft.store.RowFeed;
import io.weft.store.RowStore;
import io.weft.store.StoreMemory;
import io.weft.support.Problems;
import io.weft.support.Retrier;
import io.weft.support.Suggestions;
import io.weft.topology.OutputSpec;
import io.weft.topology.ReferenceSpec;
import io.weft.topology.Topology;
import io.weft.topology.TopologyReader;
import io.weft.topology.yaml.Node;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.jspecify.annotations.Nullable;

/** Runs tests, each with stores of its own in a temporary folder. */
public final class TestRunner implements Closeable {
    private static final long MEMORY = 64 << 20;

    /** The time of every input record, so that tests of {@code _record.timestamp} are repeatable. */
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    private final Path folder = Files.createTempDirectory("weft-test");
    private final StoreMemory memory = new StoreMemory(MEMORY, folder);

    public TestRunner() throws IOException {}

    /**
     * @return the differences from what the test expects, as lines to print
     * @throws MistakeException if the topology or the test is wrong in itself
     */
    public List<String> run(TestCase test) throws IOException {
        Plan plan = plan(test);
        Path scratch = Files.createTempDirectory(folder, "case");
        CommittedCounts committedCounts = CommittedCounts.of(plan.topology());
        try (Closer closer = Closer.create()) {
            TestShared shared = new TestShared(plan, test);
            closer.register(shared::close);
            List<Workers> workers = new ArrayList<>();
            for (ReferencePlan reference : plan.references()) {
                Reference rows = shared.open(reference).orElse(null);
                if (rows == null) {
                    RowStore store = store(reference, test, scratch.resolve("store-" + workers.size()));
                    closer.register(store::close);
                    rows = store;
                }
                Workers pool = new Workers(reference.spec(), rows, committedCounts.reference(workers.size()));
                closer.register(pool::close);
                workers.add(pool);
            }
            List<Destination> destinations = IntStream.rangeClosed(
                            0, plan.outputs().size())
                    .mapToObj(index -> new Destination("weft-test-" + index, Tuning.LARGEST_MESSAGE, false))
                    .toList();
            String inputTopic = plan.input().source() instanceof Source.Topic topic ? topic.name() : "input";
            TaskContext engine = new TaskContext(
                    plan,
                    TaskInput.plain(inputTopic),
                    workers,
                    shared,
                    destinations,
                    committedCounts,
                    partition -> offset -> {},
                    MoreExecutors.newDirectExecutorService(),
                    false);
            Properties properties = new Properties();
            properties.put(StreamsConfig.STATE_DIR_CONFIG, scratch.toString());
            TopologyTestDriver driver =
                    closer.register(new TopologyTestDriver(MergeTopology.of(engine), properties, START));
            feed(
                    plan,
                    test,
                    driver.createInputTopic(
                            inputTopic, new ByteArraySerializer(), new ByteArraySerializer(), START, Duration.ZERO));
            // A batch may be merged a record at a time, and each part takes a tick.
            for (int tick = 0; tick <= test.input().rows().size() + 1; tick++) {
                driver.advanceWallClockTime(Duration.ofSeconds(1));
            }
            return new Comparison(plan, test)
                    .differences(TestGroups.finish(
                            plan,
                            destinations.stream()
                                    .map(destination -> driver.createOutputTopic(
                                                    destination.topic(),
                                                    new ByteArrayDeserializer(),
                                                    new ByteArrayDeserializer())
                                            .readRecordsToList())
                                    .toList(),
                            destinations,
                            scratch));
        }
    }

    private static Plan plan(TestCase test) {
        Problems problems = new Problems();
        Topology topology = TopologyReader.read(test.topology(), test.overrides(), problems);
        reportUnknown(
                test.references(),
                topology.references().stream().map(ReferenceSpec::name).toList(),
                "reference",
                problems);
        reportUnknown(
                test.outputs(),
                topology.outputs().stream().map(OutputSpec::name).toList(),
                "output",
                problems);
        Map<String, TestCase.Rows> rows = new HashMap<>(test.references());
        rows.put(topology.input().name(), test.input());
        Plan plan = Planner.plan(topology, new TestCatalog(rows), problems);
        RecordType input = plan.input().source().type();
        test.input().rows().forEach(row -> YamlRows.fields(row).forEach(field -> YamlRows.indexOf(field, input)));
        return plan;
    }

    private static void reportUnknown(
            Map<String, TestCase.Rows> given, List<String> known, String kind, Problems problems) {
        given.forEach((name, rows) -> {
            if (!known.contains(name)) {
                problems.add(
                        rows.position(),
                        "The topology has no " + kind + " '" + name + "'. " + Suggestions.hint(name, known));
            }
        });
    }

    private RowStore store(ReferencePlan reference, TestCase test, Path place) throws IOException {
        List<Node.Mapping> rows = Optional.ofNullable(test.references().get(reference.name()))
                .map(TestCase.Rows::rows)
                .orElse(List.of());
        try (BulkLoad load = new BulkLoad(place, new StorePlan(reference).layout(), memory)) {
            RowFeed feed = load.newFeed();
            for (int i = 0; i < rows.size(); i++) {
                feed.put(key(rows.get(i)), YamlRows.soundRow(rows.get(i), reference.type()), 0, i, 0);
            }
            return load.finish(1, Retrier.endless());
        }
    }

    private static void feed(Plan plan, TestCase test, TestInputTopic<byte[], byte[]> topic) throws IOException {
        List<Node.Mapping> rows = test.input().rows();
        if (plan.input().source() instanceof Source.File file) {
            try (RowReader reader = file.rows().open(plan.input().projection())) {
                ScratchRecord.readAll(reader, plan.input(), topic::pipeInput);
            }
        } else {
            IntStream.range(0, rows.size())
                    .forEach(row -> topic.pipeInput(key(rows.get(row)), TestCatalog.message(row)));
        }
    }

    private static byte @Nullable [] key(Node.Mapping row) {
        return YamlRows.key(row).map(text -> text.getBytes(UTF_8)).orElse(null);
    }

    @Override
    public void close() throws IOException {
        memory.close();
        PathUtils.deleteDirectory(folder);
    }
}
