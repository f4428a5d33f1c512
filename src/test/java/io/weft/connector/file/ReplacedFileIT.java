package io.weft.connector.file;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Http;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplacedFileIT extends KafkaTest {
    private Job.Running run;

    private void start(String reference) {
        topics.create("in", 1);
        run = job.topology("""
                name: ${K}
                input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
                references:
                  a: {match: {id: t.acct}, %s}
                outputs:
                  out: {topic: "${K}-out", fields: {n: t.n, name: a.name}}
                """.formatted(reference)).start().awaitReady();
    }

    private void rename(String name, String text) throws IOException {
        job.write(".next", text);
        Files.move(job.path(".next"), job.path(name), ATOMIC_MOVE);
    }

    private String get(String path) throws IOException, InterruptedException {
        return Http.get(run.port(), path).body();
    }

    private void awaitName(String id, String name) {
        run.awaitThat(() -> get("/references/a?key=" + id).contains(name));
        run.awaitThat(() -> !get("/status").contains("keeps its old rows"));
    }

    private void awaitOutage() throws IOException, InterruptedException {
        run.awaitThat(() -> get("/status").contains("keeps its old rows"));
        assertThat(Http.status(run.port(), "/health/ready")).isEqualTo(200);
    }

    private List<Path> stores() throws IOException {
        try (Stream<Path> folders = Files.list(job.path("state/topologies/" + topics.prefix() + "/stores"))) {
            return folders.filter(folder -> !folder.endsWith("shared")).toList();
        }
    }

    @Test
    void aNewVersionTakesThePlaceOfTheOldAndReleasesTheRecordsThatWait() throws Exception {
        job.write("ref.csv", "id,name,city\nA0,old,Oslo\nA2,gone,Bern\n");
        start("file: ref.csv, wait: 10m");
        List<Path> first = stores();
        payments(0, 2, 2);
        assertThat(sortedOutput(1)).containsExactly("{'n':0,'name':'old'}");

        rename("ref.csv", "extra;name;id\nx;new;A0\ny;late;A1\n");

        assertThat(topics.awaitValues("out", 2)).endsWith("{'n':1,'name':'late'}");
        assertThat(get("/references/a?key=A2")).doesNotContain("gone");
        run.awaitThat(() -> stores().size() == 1 && !stores().equals(first));

        FileTime time = Files.getLastModifiedTime(job.path("ref.csv"));
        job.write("ref.csv", "extra;name;id\nx;NEW;A0\ny;late;A1\n");
        Files.setLastModifiedTime(job.path("ref.csv"), time);
        awaitName("A0", "NEW");
        run.stop().expect(0);
    }

    @Test
    void anUnusableVersionLeavesTheOldRowsInUse() throws Exception {
        job.write("ref.csv", "id,name,size\nA0,v0,1\n");
        start("file: ref.csv, types: {size: INT}, where: a.size > 0");
        List<String> unusable =
                List.of("id,size,name\nA0,1,bad", "id,name,size\nA0,bad,1\nA1,bad,large\n", "id,size\nA0,1\n", "");

        for (int version = 0; version < unusable.size(); version++) {
            rename("ref.csv", unusable.get(version));
            awaitOutage();
            assertThat(get("/references/a?key=A0")).contains("v" + version);
            assertThat(get("/status")).doesNotContain("large");
            rename("ref.csv", "id,name,size\nA0,v" + (version + 1) + ",1\n");
            awaitName("A0", "v" + (version + 1));
        }

        Files.delete(job.path("ref.csv"));
        awaitOutage();
        payments(0, 1, 1);
        assertThat(sortedOutput(1)).containsExactly("{'n':0,'name':'v4'}");
        assertThat(stores()).hasSize(1);
        run.stop().expect(0);
    }

    @Test
    void aConfigMapGainsAndLosesFiles() throws Exception {
        Files.createDirectories(job.path("map/..1"));
        job.write("map/..1/a.jsonl", "{\"id\": \"A0\", \"name\": \"old\"}\n");
        job.write("map/..1/b.jsonl", "{\"id\": \"A1\", \"name\": \"gone\"}\n");
        link("map/..data", "..1");
        link("map/a.jsonl", "..data/a.jsonl");
        link("map/b.jsonl", "..data/b.jsonl");
        start("file: map");

        // These names alone would be inferred as numbers.
        Files.createDirectories(job.path("map/..2"));
        job.write("map/..2/a.jsonl", "{\"id\": \"A0\", \"name\": 1000000, \"note\": true}\n");
        job.write("map/..2/c.jsonl", "{\"id\": \"A2\", \"name\": 3000000, \"note\": true}\n");
        link("map/..data_tmp", "..2");
        Files.move(job.path("map/..data_tmp"), job.path("map/..data"), ATOMIC_MOVE);
        link("map/c.jsonl", "..data/c.jsonl");
        Files.delete(job.path("map/b.jsonl"));

        awaitName("A2", "3000000");
        payments(0, 3, 3);
        assertThat(sortedOutput(3))
                .containsExactly("{'n':0,'name':'1000000'}", "{'n':1,'name':null}", "{'n':2,'name':'3000000'}");
    }

    private void link(String name, String target) throws IOException {
        Files.createSymbolicLink(job.path(name), Path.of(target));
    }
}
