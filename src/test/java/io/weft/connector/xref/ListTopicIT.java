package io.weft.connector.xref;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.connector.kafka.Offsets;
import io.weft.testing.Http;
import io.weft.testing.KafkaTest;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

/** Topologies that read and write lists, over topics. */
class ListTopicIT extends KafkaTest {
    /** Counts each account's payments in a list, so any write that is lost, repeated or seen after its abort shows. */
    private static final String COUNT = """
            name: ${K}
            input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
            references:
              seen: {xref: "${K}", match: {old_id: _record.key}}
            outputs:
              ids: {xref: "${K}", fields: {old_id: _record.key, new_id: "COALESCE(CAST(seen.new_id AS INT), 0) + 1"}}
              out: {topic: "${K}-out", fields: {n: t.n, before: seen.new_id}}
            """;

    private static final int KEYS = 50;

    private void send(int from, int to) {
        IntStream.range(from, to).forEach(n -> topics.add("in", "k" + n % KEYS, "{'n':%d}".formatted(n)));
        topics.flush();
    }

    @Test
    void writesAreExactlyOnceThroughAKillAndALostDisk() throws Exception {
        topics.create("in", 3);
        job.topology(COUNT);
        Process first = job.process("run", "job.yaml", "--http", "127.0.0.1:" + Http.freePort());
        send(0, 1000);
        topics.awaitValues("out", 1000);
        Offsets list = new Offsets(topics.cluster(), new XrefList(topics.cluster(), topics.prefix()).require());
        int sent = 1000;
        do {
            send(sent, sent += 1000);
        } while (list.lastStableOffsets().get(0) >= list.highWatermarks().get(0));
        first.destroyForcibly().waitFor();
        PathUtils.deleteDirectory(job.path("state"));

        job.run(0, "--until-end");

        assertThat(sortedOutput(sent))
                .isEqualTo(IntStream.range(0, sent)
                        .mapToObj(n -> "{'n':%d,'before':%s}".formatted(n, n < KEYS ? null : "'" + n / KEYS + "'"))
                        .sorted()
                        .toList());
        job.command("reset", "--yes").expect(0);
        assertThat(job.weft("xref", "get", topics.prefix(), "k0").out().strip()).isEqualTo(String.valueOf(sent / KEYS));
    }

    @Test
    void aRunningTopologySeesPutsOverItsOwnWritesAndOverwrites() {
        topics.create("in", 1);
        job.topology(COUNT).start().awaitReady();
        topics.add("in", "a", "{'n':1}").add("in", "b", "{'n':2}").flush();
        topics.awaitValues("out", 2);

        job.weft("xref", "put", topics.prefix(), "a", "40").expect(0);
        topics.add("in", "a", "{'n':3}").flush();
        topics.awaitValues("out", 3);
        job.write("new.ids", "a|70\n")
                .weft("xref", "import", topics.prefix(), job.path("new.ids").toString(), "--overwrite")
                .expect(0);
        topics.add("in", "a", "{'n':4}").add("in", "b", "{'n':5}").flush();

        assertThat(topics.awaitValues("out", 5))
                .endsWith("{'n':3,'before':'40'}", "{'n':4,'before':'70'}", "{'n':5,'before':null}");
    }

    @Test
    void anOverwriteNeedsARunOverTheWholeInput() {
        topics.create("in", 2);
        send(0, KEYS);
        job.topology(COUNT);
        String overwrite = "--set=outputs.ids.mode=overwrite";

        assertThat(job.command("run", overwrite).expect(2).err()).contains("--until-end");
        job.run(0, overwrite, "--until-end");
        assertThat(job.command("run", overwrite, "--until-end").expect(2).err()).contains("--from-beginning");
        job.run(0, overwrite, "--until-end", "--from-beginning");

        assertThat(job.weft("xref", "get", topics.prefix(), "k1").out().strip()).isEqualTo("2");
    }
}
