package io.weft.connector.http;

import static io.weft.connector.http.ScoreJob.BY_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.merge.count.Summary;
import io.weft.testing.Job;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One call for each key. */
class HttpReferenceTest {
    private static final String URL = "url: 'http://${HOST}/score/{id}'";

    private final StubService service = new StubService();
    private ScoreJob scores;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        scores = new ScoreJob(folder, service);
    }

    @AfterEach
    void stop() {
        service.close();
    }

    private static void scoreByLength(StubService.Call call) throws IOException {
        call.reply(200, "{\"score\": " + call.key().length() + "}");
    }

    @Test
    void aReplyIsARowSeveralRowsOrNone() throws IOException {
        byte[] packed = gzip("{\"score\": 7}");
        service.answers(call -> {
            switch (call.key()) {
                case "one" -> call.reply(200, "{\"score\": 1, \"other\": [1]}");
                case "two" -> call.reply(200, "[{\"id\": \"two\", \"score\": 2}, null, {\"score\": 3}]");
                case "empty" -> call.reply(200, "[]");
                case "null" -> call.reply(200, "null");
                case "none" -> call.reply(204, "");
                case "case" -> call.reply(200, "{\"id\": \"CASE\", \"score\": 4}");
                case "packed" -> call.reply(200, packed, "Content-Encoding", "gzip");
                default -> call.reply(404, "<h1>Not found</h1>");
            }
        });

        Summary summary = scores.of(
                        URL, BY_ID, "one", "two", "empty", "null", "none", "case", "packed", "x", "one", null)
                .run(0);

        assertThat(scores.rows())
                .containsExactly("1,1", "2,2", "2,3", "3,", "4,", "5,", "6,", "7,7", "8,", "9,1", "10,");
        assertThat(service.targets()).hasSize(8).doesNotHaveDuplicates();
        assertThat(summary.references().get("r").unasked()).isEqualTo(1);
    }

    @Test
    void keyFieldsThatTheReplyLacksAreTakenFromTheRequest() {
        service.answers(call -> call.reply(200, "{\"data\": {\"found\": {\"score\": 5}}}"));

        scores.of(
                        "url: 'http://${HOST}/score/{id}?day={n}', rows: data.found",
                        "types: {score: INT}, match: {id: t.acct, r.n: t.n}, where: r.id = 'A' AND r.n = 2",
                        "A",
                        "A")
                .run(0);

        assertThat(scores.rows()).containsExactly("1,", "2,5");
        assertThat(service.targets()).containsExactlyInAnyOrder("/score/A?day=1", "/score/A?day=2");
    }

    @Test
    void noKeyChangesTheShapeOfTheUrl() {
        service.answers(HttpReferenceTest::scoreByLength);

        scores.of(
                        "url: 'http://${HOST}/score/{id}?q={id}&v=1'",
                        BY_ID,
                        ".",
                        "..",
                        "",
                        "x".repeat(8000),
                        "../a?b=c&d#é %2F+;",
                        "...")
                .run(3);

        String encoded = "..%2Fa%3Fb%3Dc%26d%23%C3%A9%20%252F%2B%3B";
        assertThat(service.targets())
                .containsExactlyInAnyOrder("/score/" + encoded + "?q=" + encoded + "&v=1", "/score/...?q=...&v=1");
        assertThat(scores.rows()).containsExactly("5,18", "6,3");
        assertThat(scores.rejectMessages()).hasSize(4).allMatch(message -> message.contains("cannot be sent"));
    }

    @Test
    void keysInHeadersAndBodiesStayText() {
        String sly = "a\", \"admin\": true, \"b\": \"\\";
        service.answers(call -> call.reply(200, "{\"score\": 1}"));

        scores.of(
                        "url: 'http://${HOST}/score', headers: {X-Account: 'id={id}'},"
                                + " body: '{\"id\": {id}, \"note\": \"\\\"of {id}\", \"n\": {n}}'",
                        "types: {score: INT}, match: {id: t.acct, n: t.n}",
                        sly,
                        "a\r\nX-Admin: 1",
                        " a")
                .run(3);

        assertThat(service.calls).singleElement().satisfies(call -> {
            assertThat(call.method()).isEqualTo("POST");
            assertThat(call.headers().get("X-Account")).containsExactly("id=" + sly);
            assertThat(call.headers().get("Content-Type")).containsExactly("application/json");
            assertThat(ScoreJob.json(call.body())).hasSize(3);
            assertThat(ScoreJob.json(call.body()).get("id").asText()).isEqualTo(sly);
            assertThat(ScoreJob.json(call.body()).get("note").asText()).isEqualTo("\"of " + sly);
            assertThat(ScoreJob.json(call.body()).get("n").intValue()).isEqualTo(1);
        });
        assertThat(scores.rejectMessages()).hasSize(2).allMatch(message -> message.contains("printable ASCII"));
    }

    @Test
    void aBadReplyRejectsOnlyItsOwnKey() throws IOException {
        String large = "{\"score\": 1, \"pad\": \"" + "x".repeat(300_000) + "\"}";
        byte[] packed = gzip(large);
        service.answers(call -> {
            switch (call.key()) {
                case "bad" -> call.reply(400, "");
                case "moved" -> call.reply(302, "", "Location", "/score/elsewhere");
                case "html" -> call.reply(200, "<html>");
                case "blank" -> call.reply(200, "");
                case "misfit" -> call.reply(200, "[{\"score\": 1}, {\"score\": 1.5}]");
                case "error" -> call.reply(200, "{\"error\": \"oops\"}");
                case "large" -> call.reply(200, large);
                case "packed" -> call.reply(200, packed, "Content-Encoding", "gzip");
                case "paged" -> call.reply(200, "[{\"score\": 1}]", "Link", "</score/paged?page=2>; rel=\"next\"");
                default -> scoreByLength(call);
            }
        });
        String[] keys = {"bad", "moved", "html", "blank", "misfit", "error", "large", "packed", "paged", "ok"};

        scores.of(URL + ", maxReplySize: 1KB", BY_ID, keys).run(3);

        assertThat(scores.rows()).containsExactly("10,2");
        assertThat(service.calls).extracting(StubService.Call::key).containsExactlyInAnyOrder(keys);
        assertThat(scores.rejectMessages())
                .zipSatisfy(
                        List.of(
                                "HTTP 400",
                                "redirects",
                                "not valid JSON",
                                "nothing",
                                "1.5",
                                "none of the declared",
                                "1024 bytes",
                                "1024 bytes",
                                "pages"),
                        (message, expected) -> assertThat(message).contains(expected));
    }

    @Test
    void onlyTheCallsThatMetAnOutageAreRepeated() {
        service.answers(call -> {
            if (call.key().equals("fine") || service.callsFor(call.key()) > 1) {
                scoreByLength(call);
            } else if (call.key().equals("cut")) {
                call.exchange().sendResponseHeaders(200, 100);
                call.exchange().getResponseBody().write('{');
            } else {
                call.reply(Integer.parseInt(call.key()), "");
            }
        });

        scores.of(URL, BY_ID, "fine", "408", "429", "500", "503", "cut").run(0);

        assertThat(scores.rows()).containsExactly("1,4", "2,3", "3,3", "4,3", "5,3", "6,3");
        assertThat(service.callsFor("fine")).isEqualTo(1);
        assertThat(service.calls).hasSize(11);
    }

    @Test
    void theTimeoutCoversTheHeadAndTheBody() {
        service.answers(call -> {
            if (service.callsFor(call.key()) > 1) {
                scoreByLength(call);
                return;
            }
            if (call.key().equals("body")) {
                call.exchange().sendResponseHeaders(200, 0);
                call.exchange().getResponseBody().write('{');
                call.exchange().getResponseBody().flush();
            }
            new CountDownLatch(1).await();
        });

        scores.of(URL + ", timeout: 500ms", BY_ID, "silent", "body").run(0);

        assertThat(scores.rows()).containsExactly("1,6", "2,4");
    }

    @Test
    void retryAfterHoldsBackEveryKey() {
        service.answers(call -> {
            if (service.calls.size() == 1) {
                call.reply(429, "", "Retry-After", "1");
            } else {
                scoreByLength(call);
            }
        });

        scores.of(URL, BY_ID + ", maxWorkers: 1", "a", "bb").run(0);

        assertThat(scores.rows()).containsExactly("1,1", "2,2");
        assertThat(service.calls.get(1).nanos() - service.calls.get(0).nanos()).isGreaterThanOrEqualTo(1_000_000_000);
    }

    @Test
    void retryAfterMayBeADateOnTheClockOfTheServer() {
        Map<String, List<String>> dated = Map.of(
                "Retry-After",
                List.of("Wed, 21 Oct 2015 07:28:30 GMT"),
                "Date",
                List.of("Wed, 21 Oct 2015 07:28:00 GMT"));

        assertThat(retryAfter(dated)).isEqualTo(Duration.ofSeconds(30));
        assertThat(retryAfter(Map.of("Retry-After", List.of("999999999999999"))))
                .isEqualTo(Duration.ofHours(1));
        assertThat(retryAfter(Map.of("Retry-After", List.of("soon")))).isZero();
    }

    private static Duration retryAfter(Map<String, List<String>> headers) {
        return Throttle.retryAfter(HttpHeaders.of(headers, (name, value) -> true), Instant.now())
                .orElse(Duration.ZERO);
    }

    @Test
    void aSmallBatchUsesEveryWorkerAndNoMore() {
        CountDownLatch together = new CountDownLatch(6);
        AtomicInteger underWay = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        service.answers(call -> {
            most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
            together.countDown();
            boolean met = together.await(5, TimeUnit.SECONDS);
            underWay.decrementAndGet();
            call.reply(met ? 404 : 400, "");
        });

        scores.of(URL, BY_ID + ", maxWorkers: 6", numbers(12)).run(0);

        assertThat(most).hasValue(6);
    }

    @Test
    void theRateLimitIsSharedByAllWorkers() {
        service.answers(HttpReferenceTest::scoreByLength);
        scores.of(URL, BY_ID, "warm").run(0);
        long began = System.nanoTime();

        scores.of(URL + ", rateLimit: 600/m", BY_ID + ", maxWorkers: 8", numbers(8))
                .run(0);

        assertThat(scores.rows()).hasSize(8);
        assertThat(service.calls.get(8).nanos() - began).isGreaterThanOrEqualTo(700_000_000);
    }

    @Test
    void aRecordThatWaitsAsksAgainAndTheCacheKeepsOnlyRows() {
        service.answers(call -> call.reply(
                service.callsFor(call.key()) == 1 && call.key().equals("late") ? 404 : 200, "{\"score\": 1}"));

        scores.of(URL, BY_ID + ", wait: 1m, cache: {maxAge: 1h}", "late", "early")
                .run(0);

        assertThat(scores.rows()).containsExactlyInAnyOrder("1,1", "2,1");
        assertThat(service.callsFor("early")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 403, 503, 400, 200})
    void noSecretIsShownWhateverTheServiceEchoes(int status) {
        service.answers(call -> call.reply(
                status, "{\"score\": \"" + call.target() + call.headers().values() + "\"}"));
        Job job = scores.of(
                        "url: 'http://ann:hunter%402@${HOST}/${BOT}/{id}?key=sesame42', headers: {X-Key: 'Key ${KEY}'}",
                        BY_ID, "A")
                .with("KEY", "opal77\n")
                .with("BOT", "bot555");

        Job.Result run = job.command("run", "--set", "outageLimit=1ms").expect(status == 400 || status == 200 ? 3 : 1);

        String rejects = run.code() == 3 ? String.join("", job.lines("rejects.jsonl")) : "";
        assertThat(run.out()
                        + run.err()
                        + rejects
                        + job.command("explain").expect(0).out())
                .contains(
                        status == 200 ? "is not quoted" : "HTTP " + status,
                        "service at http://" + service.address(),
                        "X-Key")
                .doesNotContain("hunter", "sesame", "opal", "bot555", "YW5u");
        assertThat(service.calls.get(0).headers())
                .containsEntry("X-key", List.of("Key opal77"))
                .containsEntry("Authorization", List.of("Basic YW5uOmh1bnRlckAy"));
    }

    private static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toArray(String[]::new);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return packed.toByteArray();
    }
}
