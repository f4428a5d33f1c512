package io.weft.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.reference.LookupResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key with many rows is searched through an index, which must choose the rows that a scan chooses. */
class RowMatcherTest {
    @TempDir
    private Path folder;

    private MergeFixture plan(String reference, String fields) {
        return new MergeFixture(folder, """
                name: job
                input: {name: t, topic: in, types: {k: INT, x: BIGINT}}
                references:
                  r: {topic: r, types: {k: INT, a: INT, b: INT}, match: {k: t.k}, %s}
                outputs:
                  out: {topic: out, fields: {%s}}
                """.formatted(reference, fields));
    }

    private static Integer valueOrNull(Random random) {
        return random.nextInt(10) == 0 ? null : random.nextInt(40);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                first | r.a DESC             | r.a <= t.x
                first | r.a DESC NULLS FIRST | t.x > r.a AND r.b <> 7
                first | r.a                  | r.a >= t.x AND MOD(r.b + t.x, 3) = 0
                first | r.b DESC             | r.a < t.x
                first | r.b                  | t.x BETWEEN r.a AND r.b
                first | ABS(r.a - t.x)       | r.b > t.x
                first | r.a DESC             | r.a <= t.x OR r.b = 3
                first | r.a DESC             | r.b > 5
                first | r.a                  | t.x <> 5 AND r.a > 100 / (t.x - 5)
                first | r.a                  | t.x > 99 AND 100 / r.b > 0
                first | r.a                  | 100 / (r.b - t.x) > 0
                first | r.a DESC             | DATE ''2020-01-01'' + r.a <= DATE ''2020-01-01'' + CAST(t.x AS INT)
                first | r.a                  | CAST(r.a AS VARCHAR) > CAST(t.x AS VARCHAR)
                each  | r.b                  | r.a BETWEEN t.x - 2 AND t.x
                all   | r.a DESC             | r.b > 5
                all   | r.a                  | r.a <= t.x AND r.b > t.x
                all   | r.b                  | r.a > 99
                """)
    void anIndexChoosesWhatAScanChooses(String multiple, String order, String where) {
        String fields = multiple.equals("all")
                ? "rows: {_each: r, a: r.a, b: r.b}, own: SUM(r.a), mixed: SUM(r.a + t.x), none: MAX(r.a + NULL)"
                : "a: r.a, b: r.b";
        try (MergeFixture fixture =
                plan("multiple: %s, orderBy: ['%s'], where: '%s'".formatted(multiple, order, where), fields)) {
            Random random = new Random(where.hashCode());
            List<Object[]> rows = Stream.generate(() -> new Object[] {1, valueOrNull(random), valueOrNull(random)})
                    .limit(60)
                    .toList();
            List<InputRecord> records = IntStream.range(-2, 43)
                    .mapToObj(x -> fixture.record(null, "{'k':1,'x':%s}".formatted(x == 42 ? null : x)))
                    .toList();

            // A list that is new at each lookup is never indexed.
            fixture.replace(0, (requests, budget) -> List.of(LookupResult.of(new ArrayList<>(rows))));
            Merger scanning = fixture.merger(false);
            List<String> scanned = records.stream()
                    .flatMap(record -> fixture.merge(scanning, List.of(record)).stream())
                    .toList();

            fixture.replace(0, (requests, budget) -> Collections.nCopies(requests.size(), LookupResult.of(rows)));
            Merger searching = fixture.merger(false);
            fixture.merge(searching, records);
            assertThat(fixture.merge(searching, records)).isEqualTo(scanned);
        }
    }

    @Test
    void aChangeOfTheKeysRowsIsSeenAtOnce() {
        try (MergeFixture fixture = plan("multiple: first, orderBy: [r.a DESC], where: r.a <= t.x", "a: r.a")) {
            fixture.addRows(
                    0,
                    IntStream.range(0, 100)
                            .mapToObj(n -> "{'k':1,'a':" + 10 * n + "}")
                            .toArray(String[]::new));
            Merger merger = fixture.merger(false);
            List<InputRecord> records = Collections.nCopies(9, fixture.record("k", "{'k':1,'x':57}"));
            assertThat(fixture.merge(merger, records)).containsOnly("k={'a':50}");
            fixture.addRows(0, "{'k':1,'a':55}");
            assertThat(fixture.merge(merger, records)).containsOnly("k={'a':55}");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                multiple: first, orderBy: [r.a DESC] | r.a      | 999
                multiple: all, orderBy: [r.a]        | SUM(r.a) | 499500
                """)
    void theRowsOfAHotKeyAreNotReadAgainForEachRecord(String reference, String value, int expected) {
        try (MergeFixture fixture = plan(reference, "v: " + value)) {
            List<Object[]> rows = IntStream.range(0, 1000)
                    .mapToObj(n -> new Object[] {1, n, null})
                    .toList();
            fixture.replace(0, (requests, budget) -> Collections.nCopies(requests.size(), LookupResult.of(rows)));
            Merger merger = fixture.merger(false);
            List<InputRecord> records = Collections.nCopies(9, fixture.record("k", "{'k':1}"));
            fixture.merge(merger, records);
            // No source changes a row that it has given out. This change shows whether the row is read again.
            rows.get(0)[1] = 5000;
            assertThat(fixture.merge(merger, records)).containsOnly("k={'v':" + expected + "}");
        }
    }
}
