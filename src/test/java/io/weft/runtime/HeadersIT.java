package io.weft.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.ExitCode;
import io.weft.testing.KafkaTest;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Kafka headers on every path that a record or a group can take to a topic. */
class HeadersIT extends KafkaTest {
    private List<String> headers(String topic) {
        return topics.records(topic).stream()
                .map(record -> Stream.of(record.headers().toArray())
                        .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                        .toList()
                        .toString())
                .toList();
    }

    private void send(String value, String tenant) {
        ProducerRecord<byte[], byte[]> record = topics.record("in", null, value);
        record.headers().add("tenant", tenant.getBytes(UTF_8)).add("secret", new byte[] {(byte) 0xFF});
        topics.add(record).flush();
    }

    @Test
    void aRecordKeepsItsHeadersWhenItIsRoutedHeldAndReplayed() {
        topics.create("in", 2);
        topics.create("ref", 1);
        topics.add("ref", "1", "{'id':'north','name':'Ann'}");
        send("{'n':1}", "north");
        send("{'n':2}", "south");
        job.topology("""
                name: ${K}
                input: {name: t, topic: "${K}-in", types: {n: INT}}
                references:
                  r:
                    topic: ${K}-ref
                    types: {id: VARCHAR, name: VARCHAR}
                    match: {id: "_record.headers['tenant']"}
                    distribution: partitioned
                    wait: 1s
                    missing: reject
                outputs:
                  out: {topic: "${K}-out", headers: {holder: r.name, secret: null}, fields: {n: t.n}}
                """).run(ExitCode.REJECTS, "--until-end");
        assertThat(headers("out")).containsExactly("[tenant=north, holder=Ann]");
        topics.add("ref", "2", "{'id':'south','name':'Bo'}").flush();
        job.weft("rejects", "replay", job.path("job.yaml").toString()).expect(0);
        assertThat(headers("out")).containsExactlyInAnyOrder("[tenant=north, holder=Ann]", "[tenant=south, holder=Bo]");
    }

    @Test
    void bothRuntimesSetTheHeadersOfRowsAndOfGroups() {
        topics.create("in", 1);
        topics.add("in", null, "{'n':1}").add("in", null, "{'n':2}").flush();
        job.write("in.jsonl", "{\"n\":1}\n{\"n\":2}\n");
        String topology = """
                name: ${K}
                input: {name: t, %s, types: {n: INT}}
                outputs:
                  rows: {topic: "${K}-rows%2$s", headers: {n: t.n, absent: "_record.headers['x']"}, fields: {n: t.n}}
                  total: {topic: "${K}-total%2$s", groupBy: [], headers: {top: MAX(t.n)}, fields: {n: COUNT(*)}}
                  staged: {topic: "${K}-staged%2$s", groupBy: [], stage: {directory: .}, headers: {sum: SUM(t.n)}, fields: {n: COUNT(*)}}
                """;
        job.topology(topology.formatted("topic: \"${K}-in\"", "1")).run(0, "--until-end");
        job.topology(topology.formatted("file: in.jsonl", "2")).run(0);
        for (String run : List.of("1", "2")) {
            assertThat(headers("rows" + run)).containsExactlyInAnyOrder("[n=1]", "[n=2]");
            assertThat(headers("total" + run)).endsWith("[top=2]");
            assertThat(headers("staged" + run)).containsExactly("[sum=3]");
        }
    }
}
