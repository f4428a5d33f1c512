package io.weft.connector.xref;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.merge.count.Summary;
import io.weft.testing.KafkaTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topologies that read and write lists, over files. */
class ListRunIT extends KafkaTest {
    private static final String WRITE = """
            name: ${K}
            input: {name: e, file: in.csv, types: {id: DECIMAL}}
            references:
              boss: {xref: "${K}", match: {old_id: e.boss}}
            outputs:
              ids: {xref: "${K}", mode: append, fields: {old_id: e.id, new_id: "COALESCE(boss.new_id, '') || '/' || e.name"}}
              out: {file: out.csv, fields: {boss: boss.new_id}}
            """;

    private void put(String pairs) {
        job.write("pairs.ids", pairs);
        job.weft("xref", "import", topics.prefix(), job.path("pairs.ids").toString())
                .expect(0);
    }

    private List<String> pairs() {
        job.weft("xref", "export", topics.prefix(), job.path("all.ids").toString())
                .expect(0);
        return job.lines("all.ids");
    }

    @Test
    void aRecordSeesWhatEarlierOnesWroteThroughAChainAndARejectWritesNothing() {
        put("9|/old\n");
        job.topology(WRITE).write("in.csv", "id,boss,name\n1.0,9,a\n2,1,b\n3,2,\n4,3,d\n1e1,2,e\n2,10,f\n");

        Summary summary = job.run(3);

        assertThat(pairs()).containsExactly("1|/old/a", "2|/old/a/b/e/f", "4|/d", "9|/old", "10|/old/a/b/e");
        assertThat(summary.references().get("boss").matched()).isEqualTo(5);
        assertThat(summary.references().get("boss").missed()).isEqualTo(1);
        assertThat(summary.references().get("boss").queries()).isEqualTo(1);
        assertThat(topics.awaitValues(".rejects", 1).get(0)).contains("new_id is missing or null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "overwrite"})
    void ownWritesStayVisibleBothWaysAcrossBatchesAndCommits(String mode) {
        int rows = 30_000;
        put("0|0\nx|gone\n");
        job.topology("""
                name: ${K}
                input: {name: e, file: in.csv, types: {id: INT}}
                references:
                  back: {xref: "${K}", match: {new_id: e.id - 1}, multiple: all}
                outputs:
                  ids: {xref: "${K}", mode: %s, fields: {old_id: "MOD(e.id, 7000)", new_id: e.id}}
                  out:
                    file: out.csv
                    fields: {earlier: "XREF_READ('${K}', MOD(e.id, 7000))", back: MAX(back.old_id)}
                """.formatted(mode));
        job.write(
                "in.csv",
                IntStream.rangeClosed(1, rows)
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining("\n", "id\n", "\n")));

        job.run(0);

        assertThat(job.lines("out.csv").subList(1, rows + 1))
                .isEqualTo(IntStream.rangeClosed(1, rows)
                        .mapToObj(id -> (id < 7000 ? "" : id - 7000) + "," + (id - 1) % 7000)
                        .toList());
        assertThat(pairs()).hasSize(mode.equals("append") ? 7001 : 7000).contains("1|28001");
    }

    @Test
    void anOverwriteWithRejectsOrNoRowsLeavesTheListWhole() {
        put("9|old\n");
        job.topology(WRITE.replace("append", "overwrite"));
        job.write("in.csv", "id,boss,name\n1,9,a\n2,1,\n").run(3);
        job.write("in.csv", "id,boss,name\n").run(0);
        assertThat(pairs()).containsExactly("9|old");

        job.write("in.csv", "id,boss,name\n1,9,a\n").run(0);
        assertThat(pairs()).containsExactly("1|old/a");
    }

    @Test
    void xrefReadWorksWhereverAnExpressionDoes() {
        put("1|2\n2|3\nA|x\nB|y\n");
        job.write("in.csv", "id,n\n1,0\n2,1\n5,1\n").write("lines.csv", "id,sku,alias\n2,A,B\n2,B,B\n2,C,A\n3,A,B\n");
        job.topology("""
                name: ${K}
                input: {name: t, file: in.csv, types: {n: INT}, where: "XREF_READ('${K}', t.id) IS NOT NULL"}
                references:
                  line:
                    file: lines.csv
                    match: {id: "XREF_READ('${K}', t.id)"}
                    where: XREF_READ('${K}', line.alias) = 'y'
                    multiple: all
                    orderBy: ["XREF_READ('${K}', line.sku) DESC"]
                outputs:
                  out:
                    file: out.csv
                    fields:
                      twice: XREF_READ('${K}', XREF_READ('${K}', t.id))
                      guarded: CASE WHEN t.n <> 0 THEN XREF_READ('${K}', 2 / t.n) END
                      skus: STRING_AGG(XREF_READ('${K}', line.sku), '+')
                """);

        Summary summary = job.run(0);

        assertThat(job.lines("out.csv")).containsExactly("twice,guarded,skus", "3,,y+x", ",3,x");
        assertThat(summary.references()).containsOnlyKeys("line");
        assertThat(job.command("explain").expect(0).out()).contains("_weft.xref." + topics.prefix() + " (read)");
    }

    @Test
    void groupsMayBeKeyedByAList() {
        put("1|x\n2|x\n3|y\n");
        job.write("in.csv", "id\n1\n2\n3\n1\n").topology("""
                name: ${K}
                input: {name: t, file: in.csv}
                outputs:
                  out:
                    file: out.csv
                    groupBy: ["XREF_READ('${K}', t.id)"]
                    fields: {old_id: "XREF_READ('${K}', t.id)", new_id: COUNT(*)}
                """);

        job.run(0);

        assertThat(job.lines("out.csv")).containsExactlyInAnyOrder("old_id,new_id", "x,3", "y,1");
    }

    @Test
    void aTopologyMayReadTheListThatItsGeneratedIdsWillMake() {
        job.write("in.csv", "code\nA\nB\n").topology("""
                name: ${K}
                input: {name: t, file: in.csv, where: "XREF_READ('${K}', t.code) IS NULL"}
                outputs:
                  firms:
                    jdbc: {url: "jdbc:sqlite:%s", table: firm}
                    mode: append
                    generatedIds: {xref: "${K}", old_id: t.code, column: id}
                    copy: t
                """.formatted(job.path("firms.db")));

        job.run(0);

        assertThat(job.write("in.csv", "code\nB\nC\n").run(0).filtered()).isEqualTo(1);
        assertThat(pairs()).containsExactly("A|1", "B|2", "C|3");
    }

    @Test
    void anAbsentListIsAnErrorThatNamesThoseThatExist() {
        put("1|2\n");
        job.write("in.csv", "id\n1\n").topology("""
                name: ${K}
                input: {name: t, file: in.csv}
                outputs:
                  out: {file: out.csv, fields: {id: "XREF_READ('${K}-typo', t.id)"}}
                """);

        assertThat(job.command("run").expect(1).err())
                .contains("no xref list '" + topics.prefix() + "-typo'")
                .containsPattern("These exist: .*" + topics.prefix() + "[,.]");
    }

    @Test
    void filesCanStandInForLists() {
        job.topology(WRITE).write("in.csv", "id,boss,name\n1,9,a\n").write("bosses.csv", "old_id,new_id\n9,top\n");

        job.run(0, "--file", "boss=" + job.path("bosses.csv"), "--file", "ids=" + job.path("ids.csv"));

        assertThat(job.lines("ids.csv")).containsExactly("old_id,new_id", "1,top/a");
        assertThat(XrefList.names(topics.cluster())).doesNotContain(topics.prefix());
    }
}
