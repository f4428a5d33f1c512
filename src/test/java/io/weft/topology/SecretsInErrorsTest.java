package io.weft.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a password is mangled on its way in, no error shows a part of it. Every part here has "zq" in it. */
class SecretsInErrorsTest {
    private static final List<String> PASSWORDS = List.of(
            "azq,bzq",
            "azq, bzq",
            "azq,bzq,bzq",
            "azq,bzq: czq",
            "azq,bzq:",
            "azq,bzq: 1,bzq: 2",
            "azq,[bzq",
            "azq}bzq",
            "azq},bzq",
            "azq: bzq",
            "*azq",
            "!azq!bzq",
            "&azq,bzq",
            "@azq",
            "|zq",
            "{azq,azq}",
            "{azq: 1,azq: 2}",
            "[azq",
            "\"azq\\zq\"",
            "\"azq\\xzq\"",
            "'azq'bzq",
            "azq${bzq}",
            "azq\u0001bzq");
    private static final List<String> PLACES = List.of(
            "references: {r: {match: {a: t.a}, jdbc: {url: 'jdbc:none:', password: SECRET, table: r}}}",
            "references: {r: {match: {a: t.a}, jdbc: {table: r, url: jdbc:none://db/shop?password=SECRET}}}",
            "references: {r: {match: {a: t.a}, jdbc: {table: r, url: jdbc:none://me:SECRET@db/shop}}}",
            "references: {r: {match: {a: t.a}, jdbc: {url: 'jdbc:none:', table: r, password:SECRET}}}",
            "references: {r: {match: {a: t.a}, jdbc: {url: 'jdbc:none:', table: r, pasword: SECRET}}}",
            "registry:\n  url: http://localhost:1\n  password: SECRET",
            "registry: {url: 'http://localhost:1', password: SECRET}",
            "registry: {url: http://me:SECRET@localhost:1}",
            "kafka: {ssl.key.password: SECRET}",
            "kafka: {sasl.jaas.config: Module required password=\"SECRET\";}");
    private static final String REST =
            "\nname: a\ninput: {name: t, file: in.csv}\noutputs: {o: {file: o.csv, copy: [t]}}\n";

    @TempDir
    private Path folder;

    @Test
    void inTheFile() {
        Job job = new Job(folder).write("in.csv", "a\n1\n");
        for (String place : PLACES) {
            for (String password : PASSWORDS) {
                String line = place.replace("SECRET", password);
                assertShowsNoSecret(job.topology(line + REST).command("explain"), line);
            }
        }
    }

    @Test
    void onTheCommandLine() {
        Job job = new Job(folder).write("in.csv", "a\n1\n").topology(REST);
        for (List<String> arguments : List.of(
                List.of("--set", "registry={url: 'http://localhost:1', password: azq,bzq}"),
                List.of("--set", "registry.password=azq", "bzq"),
                List.of("--set", "registry.password", "azq"),
                List.of("--set", "registry.password:azq=="),
                List.of("--set", "registry.url=http://azq:1/bzq@localhost"),
                List.of("--password=azq"),
                List.of("--bootstrap-server", "me:azq,bzq@localhost:1"))) {
            assertShowsNoSecret(
                    job.command("run", arguments.toArray(String[]::new)).expect(2), arguments.toString());
        }
    }

    @Test
    void aMistakeBesideASecretIsStillExplained() {
        Job job = new Job(folder).write("in.csv", "a\n1\n");

        assertThat(job.topology("registry: {url: 'http://localhost:1', password: a,b}" + REST)
                        .command("check")
                        .err())
                .contains("job.yaml:1:51", "put quotes around");
        assertThat(job.topology("registry: {password: x, ulr: 'http://localhost:1'}" + REST)
                        .command("check")
                        .err())
                .contains("Did you mean 'url'?");
        assertThat(job.topology("registry: {url: 'http://localhost:1', password: '${UNSET}', usr: me}" + REST)
                        .command("check")
                        .err())
                .contains("variable UNSET is not set", "no setting 'usr'");
    }

    private static void assertShowsNoSecret(Job.Result result, String input) {
        assertThat((result.out() + result.err()).replaceAll("\\S*junit\\S*", ""))
                .as(input)
                .doesNotContain("zq", "(122)", "\tat ");
    }
}
