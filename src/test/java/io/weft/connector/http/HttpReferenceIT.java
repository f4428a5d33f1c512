package io.weft.connector.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.weft.testing.Http;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import io.weft.testing.SelfSigned;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpReferenceIT extends KafkaTest {
    @Test
    void aContinuousRunWaitsAnOutageOut() throws Exception {
        try (StubService service = new StubService()) {
            service.answers(call -> call.reply(503, ""));
            topics.create("in", 2);
            String http = "http: {url: 'http://" + service.address() + "/score/{id}?key=sesame'}";
            Job.Running run = job.topology(ENRICH.replace("topic: ${K}-ref", http))
                    .start()
                    .awaitReady();
            payments(0, 30, 5);

            run.awaitThat(() -> Http.get(run.port(), "/status").body().contains("HTTP 503"));
            assertThat(Http.get(run.port(), "/status").body()).doesNotContain("sesame");
            service.answers(
                    call -> call.reply(200, "{\"name\": \"name" + call.key().substring(1) + "\"}"));

            assertThat(sortedOutput(30)).isEqualTo(enriched(0, 30, 5));
            assertThat(Http.get(run.port(), "/references/a?key=A7").body()).contains("name7");
            assertThat(Http.get(run.port(), "/references/a?key=..").body()).contains("cannot be sent");
            run.stop().expect(0);
        }
    }

    @Test
    void onlyTheGivenAuthorityIsTrusted(@TempDir Path folder) throws Exception {
        SelfSigned certificate = SelfSigned.create(folder);
        HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(certificate.server()));
        try (StubService service = new StubService(server)) {
            service.answers(call -> call.reply(200, "{\"score\": 1}"));
            ScoreJob scores = new ScoreJob(folder, service);
            String url = "url: 'https://${HOST}/score/{id}'";

            assertThat(scores.of(url, ScoreJob.BY_ID, "A")
                            .command("run")
                            .expect(1)
                            .err())
                    .contains("'certificate'");
            assertThat(service.calls).isEmpty();

            scores.of(url + ", certificate: " + certificate.pem().getFileName(), ScoreJob.BY_ID, "A")
                    .run(0);
            assertThat(scores.rows()).containsExactly("1,1");
        }
    }
}
