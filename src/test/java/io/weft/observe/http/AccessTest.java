package io.weft.observe.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 200",
        "127.8.0.1, 200",
        "LocalHost, 200",
        "[::1], 200",
        "own-name, 200",
        "rebound.example, 403",
        "localhost.example, 403",
        "127.0.0.1.example, 403",
        "0.0.0.0, 403"
    })
    void onLoopbackTheHostMustBeLocal(String host, int expected) {
        assertThat(status(new Access(true, "own-name", null), host, null)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "Bearer secret, 200",
        "bearer secret, 200",
        ", 401",
        "Bearer, 401",
        "Bearer secre, 401",
        "Bearer secrets, 401",
        "Basic secret, 401",
        "secret, 401"
    })
    void beyondLoopbackTheTokenIsNeededEvenUnderALocalHost(String authorization, int expected) {
        assertThat(status(new Access(false, "0.0.0.0", "secret\n"), "localhost", authorization))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({",", "' ',"})
    void beyondLoopbackWithNoTokenNothingIsServed(String token) {
        assertThat(status(new Access(false, "0.0.0.0", token), "localhost", "Bearer "))
                .isEqualTo(403);
    }

    private static int status(Access access, String host, String authorization) {
        return access.refusal(host, authorization).map(Reply::status).orElse(200);
    }
}
