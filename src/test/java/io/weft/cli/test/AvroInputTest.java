package io.weft.cli.test;

import static io.weft.format.message.TopicFixtures.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AvroInputTest {
    private static final String PAID = record("Paid", "n 'int'");

    static List<Arguments> inputs() {
        return List.of(
                Arguments.of("recordName: Paid", "[" + record("Refunded", "why 'string'") + "," + PAID + "]"),
                Arguments.of("envelope: debezium", PAID),
                Arguments.of("envelope: debezium", record("Envelope", "after " + PAID, "op 'string'")));
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void aTestGivesRowsWhateverSurroundsThemOnTheTopic(String setting, String schema, @TempDir Path folder) {
        Job.Result result = new Job(folder)
                .topology("""
                        name: paid
                        input: {name: t, topic: events, format: avro, schema: events.avsc, %s}
                        outputs:
                          out: {topic: doubled, fields: {twice: t.n * 2}}
                        """.formatted(setting))
                .write("events.avsc", schema)
                .write("job.test.yaml", """
                        topology: job.yaml
                        tests:
                          one:
                            input: [{n: 2}]
                            outputs:
                              out: [{twice: 4}]
                        """)
                .weft("test", folder.resolve("job.test.yaml").toString())
                .expect(0);
        assertThat(result.out()).contains("1 passed, 0 failed");
    }
}
