package io.weft.observe.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.weft.reference.list.Ids;
import io.weft.testing.Http;
import io.weft.testing.KafkaTest;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LookupsIT extends KafkaTest {
    private int port;

    @BeforeEach
    void createTopics() {
        topics.create("in", 1);
        topics.create("ref", 2);
    }

    @Test
    void theStatusIsTheSummaryWithStateLagAndSizes() throws Exception {
        accounts(0, 3);
        var writer = topics.transactionalProducer();
        writer.beginTransaction();
        IntStream.range(0, 5)
                .forEach(n -> writer.send(topics.record("in", "t", "{'n':%d,'acct':'A%d'}".formatted(n, n))));
        writer.send(topics.record("in", "t", "broken"));
        writer.commitTransaction();
        port = job.start().awaitReady().port();
        topics.awaitValues("out", 5);
        // The input now ends in offsets that are never committed past, and they are no lag.
        writer.beginTransaction();
        writer.send(topics.record("in", "t", "aborted")).get();
        writer.abortTransaction();

        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            JsonNode status = new ObjectMapper().readTree(get("/status", 200));
            assertThat(Stream.of(
                                    "/state",
                                    "/read",
                                    "/emitted",
                                    "/rejects/unreadable",
                                    "/lag",
                                    "/references/a/missed",
                                    "/references/a/rows",
                                    "/references/a/lag",
                                    "/references/a/loaded",
                                    "/outputs/out/written")
                            .map(field -> status.at(field).asText()))
                    .containsExactly("running", "6", "5", "1", "0", "2", "3", "0", "1.0", "5");
        });
        assertThat(get("/status", 200) + get("/metrics", 200)).doesNotContain("broken");
        assertThat(get("/rejects", 200)).contains("\"reason\":\"unreadable\"", "\"record\":\"broken\"");
    }

    @Test
    void aReferenceGivesItsStoredRowsAndSeesWhatWasJustWritten() throws Exception {
        port = job.start().awaitReady().port();
        for (int n = 0; n < 20; n++) {
            accounts(n, n + 1);
            assertThat(get("/references/a?key=A" + n, 200)).isEqualTo("[{\"id\":\"A%d\",\"name\":\"name%d\"}]", n, n);
        }
        assertThat(get("/references/a?key=other", 200)).isEqualTo("[]");
        assertThat(get("/references/a?key=A&key=B", 400)).contains("[id]");
        assertThat(get("/references/a?key=%FF", 400)).contains("UTF-8");
        assertThat(get("/references/b?key=A", 404)).contains("[a]");
        assertThat(get("/status", 200)).contains("\"queries\":0");
    }

    @Test
    void lookingAKeyUpNeverGivesItANumber() throws Exception {
        job.topology("""
                name: ${K}
                input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
                references:
                  place: {sequence: "${K}", match: {n: t.n, acct: t.acct}}
                outputs:
                  out: {topic: "${K}-out", fields: {number: place.number}}
                """);
        port = job.start().awaitReady().port();
        assertThat(get("/references/place?key=9&key=A9", 200)).isEqualTo("[]");
        assertThat(get("/references/place?key=nine&key=A9", 400)).contains("INT");
        payments(7, 8, 100);
        assertThat(topics.awaitValues("out", 1)).containsExactly("{'number':1}");
        assertThat(get("/references/place?key=7&key=A7", 200)).isEqualTo("[{\"number\":1,\"n\":7,\"acct\":\"A7\"}]");
    }

    @Test
    void anyIdOfAnyListIsFoundAndOnlyAnAbsentOneIs404() throws Exception {
        String list = topics.prefix();
        port = job.start().awaitReady().port();
        assertThat(get("/xref/" + list + "/a", 400)).contains("no xref list");
        job.weft("xref", "create", list).expect(0);
        for (String id : List.of(
                "a/b",
                "/a//",
                "../x",
                "50%",
                "a+b c",
                "a;b=c",
                "back\\slash",
                "Zoë?#",
                "€".repeat(Ids.MOST_CHARACTERS))) {
            String path = "/xref/" + list + "/" + URLEncoder.encode(id, UTF_8).replace("+", "%20");
            get(path, 404);
            job.weft("xref", "put", list, id, "new").expect(0);
            assertThat(new ObjectMapper().readTree(get(path, 200)))
                    .isEqualTo(JsonNodeFactory.instance
                            .objectNode()
                            .put("old_id", id)
                            .put("new_id", "new"));
        }
        job.weft("xref", "put", list, "a/b", "newer").expect(0);
        assertThat(raw("/xref/" + list + "/a/b", "Host: localhost\r\nCache-Control: no-cache"))
                .contains("newer");
    }

    @Test
    void aForeignHostGetsNoData() throws Exception {
        accounts(0, 1);
        port = job.start().awaitReady().port();
        for (String path : List.of("/references/a?key=A0", "/xref/list/id", "/rejects")) {
            assertThat(raw(path, "Host: rebound.example:" + port))
                    .startsWith("HTTP/1.1 403")
                    .doesNotContain("name0");
        }
        assertThat(raw("/references/a?key=A0", "Host: localhost:" + port)).contains("name0");
        assertThat(raw("/health/live", "Host: rebound.example")).startsWith("HTTP/1.1 200");
    }

    private String get(String path, int status) throws IOException, InterruptedException {
        HttpResponse<String> response = Http.get(port, path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        return response.body();
    }

    /** The JDK's client does not let its caller set the Host header. */
    private String raw(String path, String headers) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\n" + headers + "\r\nConnection: close\r\n\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
