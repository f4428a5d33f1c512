package io.weft.connector.xref;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Topics;
import io.weft.runtime.StateDirectory;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class ListCommandIT extends KafkaTest {
    private Job.Result xref(String command, String... arguments) {
        return job.weft(Stream.concat(Stream.of("xref", command, topics.prefix()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private String file(String name) {
        return job.path(name).toString();
    }

    private List<String> rows() {
        xref("export", file("all.csv")).expect(0);
        List<String> lines = job.lines("all.csv");
        return lines.subList(1, lines.size());
    }

    private XrefList list() {
        return new XrefList(topics.cluster(), topics.prefix());
    }

    @Test
    void pairsArePutReadAndDeleted() {
        xref("get", "007").expect(1);
        xref("create").expect(0);
        xref("put", "007", "A").expect(0);
        xref("put", "7", "-5").expect(0);

        assertThat(xref("get", "007").expect(0).out()).isEqualToIgnoringNewLines("A");
        xref("delete", "007").expect(0);
        assertThat(xref("get", "007").expect(1).out()).isEmpty();
        xref("delete", "007").expect(1);
        assertThat(rows()).containsExactly("7,-5");
        assertThat(job.weft("xref", "list").expect(0).out().lines()).contains(topics.prefix());
    }

    @Test
    void aBadLineIsNamedAndNothingIsImported() {
        job.write("bad.ids", "1|a\n\n2;b\n");

        assertThat(xref("import", file("bad.ids")).expect(1).err()).contains("line 3", "'2;b'");
        assertThat(list().exists()).isFalse();
    }

    @Test
    void theStoredSampleOfFormatOneIsRead() throws IOException {
        for (String line : Resources.readLines(Resources.getResource(getClass(), "format-1.tsv"), UTF_8)) {
            List<String> cells = Splitter.on('\t').splitToList(line);
            String topic = cells.get(0).equals("list")
                    ? "_weft.xref." + topics.prefix()
                    : "_weft.xref-generation." + topics.prefix() + "." + cells.get(0);
            new Topics(topics.cluster()).ensure(topic, 1, Map.of());
            topics.add(new ProducerRecord<>(
                            topic, cells.get(1).getBytes(UTF_8), cells.get(2).getBytes(UTF_8)))
                    .flush();
        }

        assertThat(rows()).containsExactly("7,raced", "007,A", "Zoë,x|y");
    }

    @Test
    void aRecordOfAnotherFormatStopsTheReader() {
        topics.add(new ProducerRecord<>(list().ensure().name(), "2=a".getBytes(UTF_8), "=b".getBytes(UTF_8)))
                .flush();

        assertThat(xref("get", "a").expect(1).err()).contains("offset 0", "format 1");
    }

    @Test
    void anOverwriteKeepsTheAppendsThatRaceWithItAndClearsAwayTheRest() {
        job.write("old.ids", "1|old\n2|old\n");
        xref("import", file("old.ids"), "--overwrite").expect(0);
        xref("put", "3", "old").expect(0);
        try (ListOverwrite abandoned = new ListOverwrite(list());
                ListOverwrite overwrite = new ListOverwrite(list())) {
            abandoned.add(ListRecord.Entry.of(9, "abandoned"));
            abandoned.seal();
            xref("put", "4", "raced").expect(0);
            overwrite.add(ListRecord.Entry.of(1, "new"));
            overwrite.add(ListRecord.Entry.of(4, "new"));
            overwrite.seal();
            assertThat(rows()).containsExactly("1,old", "2,old", "3,old", "4,raced");

            overwrite.complete();

            assertThatThrownBy(abandoned::complete).hasMessageContaining("began later");
        }
        assertThat(rows()).containsExactly("1,new", "4,raced");
        assertThat(list().generations().names()).hasSize(1);
        assertThat(new Offsets(topics.cluster(), list().require()).starts().get(0))
                .isPositive();
    }

    @Test
    void aCommittedWriteIsSeenBehindAnOpenTransactionAndAnAbortedOneNever() throws Exception {
        ListRecord.Entry aborted = ListRecord.Entry.of("b", "aborted");
        try (Producer<byte[], byte[]> other = topics.transactionalProducer()) {
            other.beginTransaction();
            other.send(new ProducerRecord<>(list().ensure().name(), aborted.key(), aborted.value()))
                    .get();
            xref("put", "a", "committed").expect(0);
            CompletableFuture<Void> abort = CompletableFuture.runAsync(
                    other::abortTransaction, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));

            assertThat(rows()).containsExactly("a,committed");
            abort.join();
        }
    }

    @Test
    void listsOutlastTheEmbeddedBrokerWhichServesOneCommandAtATime() throws IOException {
        job.with("WEFT_BOOTSTRAP_SERVER", "");
        xref("put", "1", "kept").expect(0);
        try (StateDirectory.Claim busy = new StateDirectory(job.path("state")).broker()) {
            assertThat(xref("get", "1").expect(1).err()).contains("Another weft command");
        }

        assertThat(xref("get", "1").expect(0).out()).isEqualToIgnoringNewLines("kept");
    }
}
