package io.weft.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupMistakesTest {
    private static final String TOPIC = "topic: r, types: {k: INT, since: DATE, home: 'ROW(zip INT)'}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            TOPIC, asOf: {t.day: r.since}                          | as in {r.since: t.day}
            TOPIC, match: {t.id: k}                                | as in {k: t.id}
            TOPIC, asOf: {day: r.since}                            | the right side reads 'r'
            TOPIC, match: {home.zap: t.id}                         | Did you mean 'zip'?
            TOPIC, match: {_record.key: t.id}                      | never match. Write CAST(t.id AS VARCHAR)
            TOPIC, asOf: {since: t.day}, distribution: partitioned | A partitioned reference needs 'match'
            file: r.csv, asOf: {low: t.day}                        | types: {low: DATE}
            file: r.csv, where: r.low = t.day                      | types: {low: DATE}
            file: r.csv, where: t.ip BETWEEN r.low AND r.high      | types: {low: INET}
            file: r.csv, where: r.low >>= t.ip                     | types: {low: INET}
            """)
    void eachIsNamedWithItsFix(String reference, String message, @TempDir Path folder) {
        Job job =
                new Job(folder).write("r.csv", "low,high\n").topology("""
                name: any
                input: {name: t, topic: in, types: {id: INT, day: DATE, ip: INET}}
                references: {r: {%s}}
                outputs: {out: {file: o.csv, copy: t}}
                """.formatted(reference.replace("TOPIC", TOPIC)));

        assertThat(job.command("check").expect(2).err()).contains(message).containsOnlyOnce(".yaml:");
    }
}
