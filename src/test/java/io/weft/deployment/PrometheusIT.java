package io.weft.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.testing.Http;
import io.weft.testing.KafkaTest;
import io.weft.testing.Programs;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The metrics, the dashboard and the alert rules, against a real Prometheus. */
class PrometheusIT extends KafkaTest {
    private static final Path FILES = Path.of("helm/weft/files").toAbsolutePath();
    private static final Pattern METRIC = Pattern.compile("\\b(weft|kafka_streams)_\\w+");

    private final ObjectMapper json = new ObjectMapper();
    private final int port = Http.freePort();
    private Programs programs;

    @BeforeEach
    void findPrograms() {
        programs = new Programs(job.path(""));
        Programs.find("prometheus");
    }

    @AfterEach
    void endPrograms() {
        programs.close();
    }

    @Test
    void eachAlertFiresWhenItShouldAndOnlyThen() throws Exception {
        Path cases = Path.of("src/test/resources/io/weft/deployment/alerts.test.yaml");
        programs.run("promtool test rules " + cases).succeeded();
        Pattern.compile("alert: (\\w+)")
                .matcher(Files.readString(FILES.resolve("alerts.yaml")))
                .results()
                .forEach(alert -> assertThat(cases).content().contains("alertname=\"" + alert.group(1) + "\""));
    }

    @Test
    void everyPanelHasAnAnswerAndEveryMetricIsDocumented() throws Exception {
        topics.create("in", 2);
        topics.create("ref", 1);
        accounts(0, 9);
        int weft = job.start().awaitReady().port();
        job.write(
                "prometheus.yaml",
                Files.readString(Path.of("docker/prometheus.yaml"))
                        .replace("weft:8080", "127.0.0.1:" + weft)
                        .replace(": 5s", ": 500ms")
                        .replace("alerts.yaml", FILES.resolve("alerts.yaml").toString()));
        programs.start(
                "prometheus --web.listen-address=127.0.0.1:" + port + " --web.external-url=http://127.0.0.1:" + port,
                "--config.file=" + job.path("prometheus.yaml"),
                "--storage.tsdb.path=" + job.path("data"));

        List<String> queries =
                json.readTree(FILES.resolve("dashboard.json").toFile()).findValuesAsText("expr");
        assertThat(queries).hasSizeGreaterThan(30);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .untilAsserted(() -> {
                    payments(0, 100, 10);
                    for (String query : queries) {
                        assertThat(answer(query)).as(query).isNotEmpty().doesNotContain("NaN");
                    }
                });

        String metrics = Http.get(weft, "/metrics").body();
        programs.feed(metrics, "promtool check metrics").succeeded();
        assertThat(names(metrics)).containsAll(names(Files.readString(FILES.resolve("alerts.yaml"))));
        assertThat(names(Files.readString(Path.of("docs/metrics.md")))).isEqualTo(names(metrics));
    }

    private static Set<String> names(String text) {
        return METRIC.matcher(text)
                .results()
                .map(name -> name.group().replaceFirst("_(bucket|count|sum|max)$", ""))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private List<String> answer(String query) throws IOException, InterruptedException {
        String filled = query.replace("$__rate_interval", "1m")
                .replace("$namespace", ".*")
                .replace("$topology", topics.prefix());
        JsonNode reply = json.readTree(Http.get(port, "/api/v1/query?query=" + URLEncoder.encode(filled, UTF_8))
                .body());
        return reply.findValues("value").stream()
                .map(value -> value.get(1).asText())
                .toList();
    }
}
