package io.weft.connector.http;

import static io.weft.connector.http.ScoreJob.BY_ID;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One call for many keys. */
class HttpKeyListTest {
    private static final String POST = "url: 'http://${HOST}/scores', body: '{_keyList}'";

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

    @ParameterizedTest
    @ValueSource(strings = {"{_keyList}", "[{_keyList}]"})
    void rowsAreMatchedByTheirKeysAndNotByTheirOrder(String list) {
        service.answers(call -> call.reply(200, """
                {"items": [{"id": "c", "score": 3}, {"id": "a\\"", "score": 1}, {"id": "d", "score": "many"},
                           {"id": "c", "score": 4}, {"id": "z", "score": 9}]}"""));

        scores.of(
                        "url: 'http://${HOST}/scores', body: '{\"ids\": " + list + "}', rows: items",
                        BY_ID,
                        "a\"",
                        "b",
                        "c",
                        "d",
                        "b")
                .run(3);

        assertThat(service.calls)
                .extracting(StubService.Call::body)
                .containsExactly("{\"ids\": [\"a\\\"\",\"b\",\"c\",\"d\"]}");
        assertThat(scores.rows()).containsExactly("1,1", "2,", "3,3", "3,4", "5,");
        assertThat(scores.rejectMessages()).singleElement().asString().contains("'d'", "many");
    }

    @Test
    void aKeyOfSeveralFieldsIsAnObject() {
        service.answers(call -> call.reply(200, "[{\"n\": 2, \"id\": \"a\", \"score\": 5}]"));

        scores.of(POST, "types: {score: INT}, match: {id: t.acct, n: t.n}, workerSize: 2", "a", "a", "b")
                .run(0);

        assertThat(service.calls)
                .extracting(StubService.Call::body)
                .containsExactlyInAnyOrder(
                        "[{\"id\":\"a\",\"n\":1},{\"id\":\"a\",\"n\":2}]", "[{\"id\":\"b\",\"n\":3}]");
        assertThat(scores.rows()).containsExactly("1,", "2,5", "3,");
    }

    @Test
    void aReplyMayHaveAMemberForEachKey() {
        service.answers(call -> call.reply(200, "{\"c\": [{\"score\": 3}], \"b\": null, \"a&b\": {\"score\": 1}}"));

        scores.of("url: 'http://${HOST}/scores?ids={_keyList}'", BY_ID, "a&b", "b", "c", "d")
                .run(0);

        assertThat(service.targets()).containsExactly("/scores?ids=a%26b,b,c,d");
        assertThat(scores.rows()).containsExactly("1,1", "2,", "3,3", "4,");
    }

    @Test
    void aKeyWithACommaIsNotPutIntoTheListOfAUrl() {
        scores.of("url: 'http://${HOST}/scores?ids={_keyList}'", BY_ID, "a,b", "c")
                .run(3);

        assertThat(service.targets()).containsExactly("/scores?ids=c");
        assertThat(scores.rejectMessages()).singleElement().asString().contains("comma");
    }

    @Test
    void aKeyThatSpoilsItsCallCostsTheOthersNothing() {
        service.answers(call -> {
            int status = call.body().contains("bad") ? 422 : call.body().contains("unknown") ? 404 : 200;
            call.reply(status, call.body().replaceAll("(\"\\w+\")", "{\"id\": $1, \"score\": 1}"));
        });

        scores.of(POST, BY_ID, "a", "bad", "b", "c", "unknown", "d").run(3);

        assertThat(scores.rows()).containsExactly("1,1", "3,1", "4,1", "5,", "6,1");
        assertThat(scores.rejectMessages()).singleElement().asString().contains("'bad'", "HTTP 422");
    }

    @Test
    void rowsWithoutTheirKeysAreAskedForOneByOne() {
        service.answers(call -> call.reply(200, call.body().replaceAll("\"(\\d)\"", "{\"score\": $1}")));

        scores.of(POST, BY_ID, "7", "8", "9").run(0);

        assertThat(scores.rows()).containsExactly("1,7", "2,8", "3,9");
    }
}
