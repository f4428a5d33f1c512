package io.weft.cli.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestHeadersTest {
    @Test
    void aHeaderThatDiffersFailsTheTestWhetherItIsSetOrPassedOn(@TempDir Path folder) {
        Job job = new Job(folder).topology("""
                name: job
                input: {name: t, topic: in, types: {id: INT}}
                outputs:
                  passed: {topic: passed, copy: [t]}
                  set: {topic: set, copy: [t], headers: {id: t.id}}
                """).write("job.test.yaml", """
                topology: job.yaml
                tests:
                  one:
                    input: [{id: 1, _headers: {a: x}}]
                    outputs:
                      passed: [{_headers: {a: null}}]
                      set: [{_headers: {a: x, id: 2}}]
                """);
        assertThat(job.weft("test", job.path("job.test.yaml").toString())
                        .expect(1)
                        .out())
                .contains("passed, row 1 (line 6): the header a is \"x\", expected null")
                .contains("set, row 1 (line 7): the header id is \"1\", expected \"2\"")
                .doesNotContain("line 7): the header a");
    }
}
