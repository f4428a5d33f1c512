package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.connector.kafka.Topics;
import io.weft.testing.KafkaTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TrialIT extends KafkaTest {
    @BeforeEach
    void createTopics() {
        topics.create("in", 1);
        topics.create("ref", 1);
        accounts(0, 3);
        payments(0, 3, 3);
    }

    private String file(String name, String file) {
        return "--file=" + name + "=" + job.path(file);
    }

    private List<String> ownTopics() {
        return new Topics(topics.cluster())
                .names().stream()
                        .filter(name -> name.contains(topics.prefix()))
                        .sorted()
                        .toList();
    }

    @Test
    void aTrialLeavesNothingOnTheClusterAndTheRealRunWritesEachOutputOnce() {
        job.topology(ENRICH + """
                  copy: {topic: "${K}-copy", fields: {n: t.n}}
                  ids: {xref: "${K}", fields: {old_id: t.n, new_id: t.acct}}
                """);
        topics.add("in", "bad", "{'n':'many'}").flush();
        List<String> before = ownTopics();

        job.run(ExitCode.REJECTS, "--until-end", file("out", "trial.csv"));

        assertThat(job.lines("trial.csv")).containsExactly("n,name", "0,name0", "1,name1", "2,name2");
        assertThat(job.weft("rejects", "show", job.path("job.yaml").toString(), file("out", "trial.csv"))
                        .out())
                .contains("many", topics.name("in"), "\"offset\":3");
        assertThat(ownTopics()).isEqualTo(before);
        assertThat(topics.transactionalIds()).isEmpty();

        job.run(ExitCode.REJECTS, "--until-end");
        assertThat(sortedOutput(3)).isEqualTo(enriched(0, 3, 3));
        assertThat(topics.values("copy")).containsExactly("{'n':0}", "{'n':1}", "{'n':2}");
    }

    @Test
    void aTrialNumbersNewKeysInItsOwnCopyOfASequence() {
        job.topology("""
                name: ${K}
                input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
                references:
                  s: {sequence: "${K}", match: {acct: t.acct}}
                outputs:
                  out: {topic: "${K}-out", fields: {acct: t.acct, number: s.number}}
                """);
        job.write("in.csv", "n,acct\n1,made-up\n2,A1\n");
        List<String> before = ownTopics();
        job.run(0, file("t", "in.csv"), file("out", "trial.csv"));
        assertThat(job.lines("trial.csv")).containsExactly("acct,number", "made-up,1", "A1,2");
        assertThat(ownTopics()).isEqualTo(before);

        job.run(0, "--until-end");
        job.run(0, file("t", "in.csv"), file("out", "trial.csv"));
        assertThat(job.lines("trial.csv")).containsExactly("acct,number", "made-up,4", "A1,2");

        payments(3, 4, 4);
        job.run(0, "--until-end");
        assertThat(sortedOutput(4)).endsWith("{'acct':'A3','number':4}");
    }

    @Test
    void aTrialFromTheBeginningRunsBesideAnInstance() {
        job.start().awaitReady();
        sortedOutput(3);
        job.write("ref.csv", "id,name,city\nA1,other,x\n");

        job.run(0, "--until-end", "--from-beginning", file("a", "ref.csv"), file("out", "trial.csv"));

        assertThat(job.lines("trial.csv")).containsExactly("n,name", "0,", "1,other", "2,");
        payments(3, 4, 3);
        assertThat(sortedOutput(4)).isEqualTo(enriched(0, 4, 3));
    }

    @Test
    void aStoreThatIsTheOnlyWholeCopyServesATrialAndOutlastsAFileInItsPlace() {
        job.run(0, "--until-end");
        topics.offsets("ref").deleteBefore(Map.of(0, 2L));

        job.run(0, "--until-end", file("out", "trial.csv"));
        assertThat(job.lines("trial.csv")).containsExactly("n,name", "0,name0", "1,name1", "2,name2");

        job.write("ref.csv", "id,name,city\nA1,other,x\n").run(0, "--until-end", "--no-trial", file("a", "ref.csv"));
        payments(3, 6, 3);
        job.run(0, "--until-end");
        assertThat(sortedOutput(6)).isEqualTo(enriched(0, 6, 3));
    }
}
