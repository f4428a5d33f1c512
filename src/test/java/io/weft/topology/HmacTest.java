package io.weft.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.weft.expression.Expressions;
import io.weft.expression.Scope;
import io.weft.record.Frame;
import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every part of every key here has "zq" in it, which nothing that Weft prints may show. */
class HmacTest {
    private static final String KEY = "azq') || ('bzq\\n\"czq ${dzq}\n-- ézq";
    private static final String HEAD = "name: a\ninput: {name: t, file: in.csv}\nrejects: {file: rejects.jsonl}\n";

    private Job job;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        job = new Job(folder).with("KEY", KEY).with("BLANK", "").write("in.csv", "a\nann\n");
    }

    /** Test cases 2, 3 and 6 of RFC 4231. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'what do ya want for nothing?', 'Jefe' | 5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843
            'what do ya want for nothing?', 'Jefe', 'sha224' | a30e01098bc6dbbf45690f3a7e9e6d0f8bbea2a39e6148008fd05e44
            'what do ya want for nothing?', 'Jefe', 'SHA-384' | af45d2e376484031617f78d2b58a6b1b9c7ef464f5a01b47e42ec3736322445e8e2240ca5e69e2c78b3239ecfab21649
            'what do ya want for nothing?', 'Jefe', 'sha512' | 164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea2505549758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737
            DECODE(REPEAT('dd', 50), 'hex'), DECODE(REPEAT('aa', 20), 'hex') | 773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe
            'Test Using Larger Than Block-Size Key - Hash Key First', DECODE(REPEAT('aa', 131), 'hex') | 60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54
            """)
    void givesThePublishedValues(String arguments, String expected) {
        assertThat(Expressions.compile("HMAC(" + arguments + ")", Scope.of()).evaluate(new Frame(0)))
                .isEqualTo(expected);
    }

    @Test
    void aKeyStaysTextAndIsNeverShown() {
        job.with("WHOLE", "HMAC(t.a, 'wzq')")
                .write("ref.csv", "id,name\nann,Ann\n")
                .topology(HEAD + """
                references:
                  r:
                    file: ref.csv
                    match:
                      HMAC(r.id, '${KEY}'): HMAC(t.a, '${KEY}')
                    where: HMAC(r.name, 'it''s fzq') <> ${WHOLE}
                outputs:
                  out:
                    file: out.csv
                    where: HMAC(t.a, '${UNSET:-gzq's}') <> ''
                    fields:
                      name: r.name
                      quoted: HMAC(t.a, '${KEY}')
                      bare: hmac(t.a, ${KEY})
                      escaped: HMAC(t.a, E'${KEY}')
                      other: HMAC(t.a, '${KEY}2')
                      whole: ${WHOLE}
                  grouped:
                    file: grouped.csv
                    groupBy: ["HMAC(t.a, '${KEY}')"]
                    fields: {id: "HMAC(t.a, '${KEY}')", most: "HMAC(MAX(t.a || ''), '${KEY}')"}
                  failing:
                    file: failing.csv
                    where: t.a = 'bob'
                    fields: {id: "HMAC(t.a, DECODE('${KEY}' || t.a, 'hex'))"}
                """);

        assertThat(shown("explain", 0)).contains("HMAC(t.a, <key 1>)");
        shown("run", 0);
        String hash = hmac(KEY);
        assertThat(job.lines("out.csv"))
                .last()
                .isEqualTo(String.join(",", "Ann", hash, hash, hash, hmac(KEY + "2"), hmac("wzq")));
        assertThat(job.lines("grouped.csv")).last().isEqualTo(hash + "," + hash);

        job.write("in.csv", "a\nbob\n");
        shown("run", 3);
        assertThat(String.join("", job.lines("rejects.jsonl")))
                .contains("the key of HMAC")
                .doesNotContain("zq");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HMAC(t.a, DECODE('${KEY}', 'hex'))",
                "HMAC(t.a, x'${KEY}')",
                "HMAC(t.a, CAST('${KEY}' AS INT))",
                "HMAC(t.a, 'sha256', '${KEY}')",
                "HMAC(t.a '${KEY}')",
                "HMAC(t.a, '${KEY})",
                "HMAC(t.a, '${KEY}'",
                "HMAC_SHA256(t.a, '${KEY}')",
                "HMAC(t.a, azq)",
                "HMAC(t.a, \"azq\")",
                "HMAC(t.a, 'azq'bzq')",
                "HMAC(t.a, '${BLANK}')",
                "HMAC(t.a, DECODE('${BLANK}', 'hex'))",
                "HMAC(t.a, '${UNSET}')",
                "CAST(HMAC('${KEY}', t.a) AS ROW)",
                "HMAC(t.a, '${KEY}') + 1",
                "{b: HMAC(t.a, azq)}",
                "<key 1>"
            })
    void aMistakeIsRefusedWithoutShowingTheKey(String expression) {
        job.topology(HEAD + "outputs:\n  out:\n    file: out.csv\n    fields:\n      a: " + expression);

        assertThat(shown("explain", 2)).contains("job.yaml:8:");
    }

    private String shown(String command, int code) {
        Job.Result result = job.command(command).expect(code);
        String shown = (result.out() + result.err()).replaceAll("\\S*junit\\S*/", "");
        assertThat(shown).doesNotContain("zq");
        return shown;
    }

    private static String hmac(String key) {
        return Hashing.hmacSha256(key.getBytes(UTF_8)).hashString("ann", UTF_8).toString();
    }
}
