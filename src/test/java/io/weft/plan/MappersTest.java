package io.weft.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.connector.ConnectorCatalog;
import io.weft.connector.kafka.TopicSource;
import io.weft.connector.kafka.TopicTarget;
import io.weft.format.MessageEncoder;
import io.weft.record.Frame;
import io.weft.record.Type;
import io.weft.testing.Plans;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappersTest {
    private static final List<String> TYPES = List.of(
            "\"string\"",
            "\"int\"",
            "\"long\"",
            "\"double\"",
            "\"boolean\"",
            "\"bytes\"",
            "{\"type\": \"bytes\", \"logicalType\": \"decimal\", \"precision\": 12, \"scale\": 2}",
            "{\"type\": \"int\", \"logicalType\": \"date\"}",
            "{\"type\": \"long\", \"logicalType\": \"timestamp-millis\"}",
            "{\"type\": \"long\", \"logicalType\": \"timestamp-micros\"}");

    @Property(tries = 60, seed = "1")
    void bothMappersGiveTheSameBytes(@ForAll long seed, @ForAll boolean toAvro) throws IOException {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory("weft-mappers");
        List<Boolean> nullable = Stream.generate(random::nextBoolean)
                .limit(1 + random.nextInt(10))
                .toList();
        Files.writeString(
                folder.resolve("in.avsc"),
                IntStream.range(0, nullable.size())
                        .mapToObj(i -> "{\"name\": \"f%d\", \"type\": %s}"
                                .formatted(
                                        i,
                                        (nullable.get(i) ? "[\"null\", %s]" : "%s")
                                                .formatted(TYPES.get(random.nextInt(TYPES.size())))))
                        .collect(Collectors.joining(
                                ",", "{\"type\": \"record\", \"name\": \"In\", \"fields\": [", "]}")));
        String topology = """
                name: job
                input: {name: t, topic: in, format: avro, schema: in.avsc}
                outputs:
                  out: {topic: out, format: %s, fields: {%s}}
                """.formatted(
                        toAvro ? "avro" : "json",
                        IntStream.rangeClosed(0, random.nextInt(12))
                                .mapToObj(i -> "g" + i + ": t.f" + random.nextInt(nullable.size()))
                                .collect(Collectors.joining(", ")));
        Plan simple = Plans.plan(folder, topology);
        Plan advanced = Plans.plan(folder, topology.replace("topic: out,", "topic: out, where: t._matched,"));
        assertThat(Mapper.of(simple.outputs().get(0))).isInstanceOf(Mapper.Simple.class);
        assertThat(Mapper.of(advanced.outputs().get(0))).isInstanceOf(Mapper.Advanced.class);
        assertThat(advanced.input().projection().verbatim()).isEmpty();

        TopicSource source = (TopicSource) simple.input().source();
        MessageEncoder writer = ConnectorCatalog.withoutRegistry()
                .messages()
                .encoder(source.endpoint().settings(), source.type());
        for (int record = 0; record < 20; record++) {
            byte[] message = writer.encode(IntStream.range(0, nullable.size())
                    .mapToObj(i -> nullable.get(i) && random.nextInt(3) == 0
                            ? null
                            : value(source.type().field(i).type(), random))
                    .toArray());
            assertThat(mapped(simple, message)).isEqualTo(mapped(advanced, message));
        }
        PathUtils.deleteDirectory(folder);
    }

    @Test
    void theSimpleMapperLeavesCopiedValuesAsBytesUnlessSomethingReadsThem(@TempDir Path folder) {
        Plan plan =
                Plans.plan(folder, """
                name: job
                input: {name: t, topic: in, format: avro, schema: %s}
                outputs:
                  out: {topic: out, format: avro, key: t.acct_no, copy: [t], except: [t.currency]}
                """.formatted(Path.of("schemas/payment.avsc").toAbsolutePath()));
        assertThat(plan.input().projection().verbatim()).containsExactlyInAnyOrder(0, 2, 4);
    }

    private static byte[] mapped(Plan plan, byte[] message) {
        Object[] row = ((TopicSource) plan.input().source())
                .values()
                .decoder(plan.input().projection())
                .decode(message)
                .values();
        OutputPlan output = plan.outputs().get(0);
        return ((TopicTarget) output.target())
                .values()
                .encode(Mapper.of(output).map(new Frame(plan.slots()).with(Plan.INPUT_SLOT, row)));
    }

    private static Object value(Type type, Random random) {
        return switch (type.kind()) {
            case VARCHAR -> "é😀".repeat(random.nextInt(40));
            case INT -> random.nextInt();
            case BIGINT -> random.nextLong();
            case DOUBLE -> random.nextGaussian();
            case BOOLEAN -> random.nextBoolean();
            case VARBINARY -> new byte[random.nextInt(3)];
            case DECIMAL -> BigDecimal.valueOf(random.nextInt(), 2);
            case DATE -> LocalDate.ofEpochDay(random.nextInt(-30_000, 30_000));
            default -> Instant.ofEpochMilli(1000L * random.nextInt() + random.nextInt(1000));
        };
    }
}
