package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.cli.ExitCode;
import io.weft.connector.kafka.Topics;
import io.weft.merge.count.Summary;
import io.weft.testing.Job;
import io.weft.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileRunIT {
    private static final String SMALL = """
            name: ${K}
            rejects: {file: rejects.jsonl}
            input: {name: t, file: in.csv, types: {n: INT}}
            references:
              a: {file: ref.csv, match: {id: t.acct}}
            outputs:
              out: {file: out.csv, fields: {n: t.n, name: a.name}}
            """;

    private Job job;

    @BeforeEach
    void writeFiles(@TempDir Path folder) {
        job = new Job(folder).onSharedBroker().topology(SMALL).write("ref.csv", "id,name\nA,Ann\nB,Bo\nB,Bea\n");
    }

    @Test
    void everyRecordIsAccountedForAndARejectedOneWritesToNoOutput() {
        job.write("in.csv", "n,acct\n1,A\n2,B\n3,Z\n4,A\nfive,A\n6,A,extra\n-7,A\n0,A\n")
                .topology(
                        SMALL.replace("t.acct}}", "t.acct}, missing: drop}")
                                        .replace("{n: INT}", "{n: INT}, where: t.n >= 0")
                                        .replace("out.csv,", "out.csv, where: t.n <> 4,")
                                + "  more: {file: more.jsonl, where: t.n < 2, fields: {part: 1 / t.n, first: _record.first, last: _record.last}}\n");
        Summary summary = job.run(ExitCode.REJECTS);
        assertThat(List.of(
                        summary.read(), summary.emitted(), summary.filtered(), summary.dropped(), summary.rejected()))
                .containsExactly(8L, 2L, 2L, 1L, 3L);
        assertThat(job.lines("out.csv")).containsExactly("n,name", "1,Ann", "2,Bo", "2,Bea");
        assertThat(job.lines("more.jsonl")).containsExactly("{\"part\":1,\"first\":true,\"last\":false}");
        assertThat(job.lines("rejects.jsonl"))
                .satisfiesExactly(
                        reject -> assertThat(reject).contains("\"unreadable\"", "\"line\":6", "\"record\":\"five,A"),
                        reject -> assertThat(reject).contains("\"unreadable\"", "\"line\":7", "6,A,extra"),
                        reject -> assertThat(reject).contains("\"expression\"", "more: part: ", "\"line\":9"));
    }

    @Test
    void aRunStartsOverAndSeesAChangedReferenceAndLeavesNothingBehind() {
        job.write("in.csv", "n,acct\n1,A\n2,B\n3,Z\n");
        job.run(ExitCode.REJECTS, "--set", "references.a.multiple=reject", "--set", "references.a.missing=reject");
        assertThat(job.lines("rejects.jsonl"))
                .satisfiesExactly(
                        reject -> assertThat(reject).contains("\"multiple\"", "2 rows match the key 'B'"),
                        reject -> assertThat(reject).contains("\"missing\"", "no row matches the key 'Z'"));

        job.write("ref.csv", "id,name\nA,Amy\nB,Bo\nZ,Zoe\n")
                .with("K", "leftovers")
                .run(0);
        job.write("ref.csv", "id,name\nA,Eve\nB,Bo\nZ,Zoe\n").run(0);
        assertThat(job.lines("out.csv")).containsExactly("n,name", "1,Eve", "2,Bo", "3,Zoe");
        assertThat(job.path("rejects.jsonl")).doesNotExist();
        assertThat(job.path("state/topologies/leftovers/stores")
                        .toFile()
                        .list((parent, name) -> !name.equals("shared")))
                .hasSize(1);
        assertThat(new Topics(TestBroker.cluster()).names()).noneMatch(topic -> topic.startsWith("leftovers"));
    }

    @Test
    void aFailedRunLeavesTheFileAsItWas() {
        job.write("out.csv", "earlier\n").write("in.csv", "n,acct\nx,A\ny,A\n");
        assertThat(job.command("run", "--set", "rejects.max=1")
                        .expect(ExitCode.FAILED)
                        .err())
                .contains("rejects.max is 1");
        assertThat(job.lines("rejects.jsonl")).hasSize(2);
        job.write("ref.csv", "id,name\nA,Ann\nB\nC,Cy\n");
        assertThat(job.command("run").expect(ExitCode.FAILED).err()).contains("ref.csv:3: ");
        assertThat(job.lines("out.csv")).containsExactly("earlier");
        assertThat(job.path("").toFile().list()).noneMatch(name -> name.endsWith(".tmp"));
    }

    @Test
    void anEmptyInputGivesAnEmptyFile() {
        assertThat(job.write("in.csv", "n,acct\n").run(0).read()).isZero();
        assertThat(job.lines("out.csv")).containsExactly("n,name");
    }

    @Test
    void aGroupOfAHundredThousandRowsIsWholeAndTooLargeAMessageIsARejectWithItsSize() throws IOException {
        job.write("in.csv", "n,acct\n1,A\n2,A\n3,B\n")
                .write(
                        "ref.csv",
                        IntStream.range(0, 100_000)
                                .mapToObj(n -> "A,name" + n + "\n")
                                .collect(Collectors.joining("", "id,name\n", "")))
                .topology(SMALL.replace("t.acct}}", "t.acct}, multiple: all}")
                        .replace(
                                "{file: out.csv, fields: {n: t.n, name: a.name}}",
                                "{topic: '${K}-out', fields: {count: COUNT(*), rows: {_each: a, name: a.name}}}"));
        job.run(0, "--file", "out=" + job.path("out.jsonl"));
        JsonNode second = new ObjectMapper().readTree(job.lines("out.jsonl").get(1));
        assertThat(second.path("count").asInt()).isEqualTo(100_000);
        assertThat(second.path("rows").get(99_999).path("name").asText()).isEqualTo("name99999");

        assertThat(job.run(ExitCode.REJECTS).emitted()).isOne();
        assertThat(job.lines("rejects.jsonl"))
                .hasSize(2)
                .allMatch(reject -> reject.matches(".*\"output\".*has 208\\d{4} bytes.*max.message.bytes.*"));
    }

    @Test
    void workerSizeGovernsTheLookupsAndNotTheResult() {
        job.write(
                "in.csv",
                IntStream.range(0, 9000)
                        .mapToObj(n -> n + ",K" + n + "\n")
                        .collect(Collectors.joining("", "n,acct\n", "9000,A\n")));
        assertThat(job.run(0, "--set", "references.a.workerSize=1")
                        .references()
                        .get("a")
                        .queries())
                .isEqualTo(9001);
        List<String> oneByOne = job.lines("out.csv");
        assertThat(job.run(0, "--set", "references.a.workerSize=50000")
                        .references()
                        .get("a")
                        .queries())
                .isLessThan(90);
        assertThat(job.lines("out.csv")).isEqualTo(oneByOne).endsWith("8999,", "9000,Ann");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tsv", "csv.gz", "json", "jsonl.gz", "avro", "xlsx"})
    void everyFormatIsWrittenAndReadAsInputAndAsReference(String ending) {
        job.write("in.csv", "n,acct\n1,A\n2,Z\n")
                .write("ref.csv", "id,name\nA,=Zoë\n")
                .run(0, "--file", "out=" + job.path("middle." + ending));
        job.topology("""
                name: ${K}
                input: {name: t, file: middle.%1$s}
                references:
                  again: {file: middle.%1$s, match: {n: t.n}}
                outputs:
                  out: {file: out.jsonl, fields: {n: CAST(t.n AS INT), name: again.name}}
                """.formatted(ending)).run(0);
        assertThat(job.lines("out.jsonl")).containsExactly("{\"n\":1,\"name\":\"=Zoë\"}", "{\"n\":2,\"name\":null}");
    }

    @Test
    void aLargeReferenceFileIsStoredOnlyForTheKeysThatTheInputAsksFor(@TempDir Path folder) throws IOException {
        Job large = new Job(folder)
                .onSharedBroker()
                .write(
                        "ref.csv",
                        IntStream.range(0, 100_000)
                                .mapToObj(n -> n % 50_000 + ",name" + n)
                                .collect(Collectors.joining("\n", "id,name\n", "\n")))
                .topology("""
                        name: ${K}
                        input: {name: t, file: in.csv}
                        references:
                          a: {file: ref.csv, id: [id], match: {id: t.acct}}
                          next: {file: ref.csv, id: [id], match: {id: "SUBSTRING(a.name, 6)"}}
                        outputs:
                          out: {file: out.csv, fields: {name: a.name, next: next.name}}
                        """);
        for (int account : List.of(1234, 4321)) {
            large.write("in.csv", "acct\n" + account + "\nnone\n").run(0);
            assertThat(large.lines("out.csv"))
                    .containsExactly("name,next", "name5%1$d,name5%1$d".formatted(account), "\"\",");
        }
        try (Stream<Path> stores = Files.find(
                large.path("state"), 4, (path, file) -> path.toString().endsWith("-asked"))) {
            assertThat(stores.toList())
                    .singleElement()
                    .satisfies(store -> assertThat(FileUtils.sizeOfDirectory(store.toFile()))
                            .isLessThan(100_000));
        }
    }
}
