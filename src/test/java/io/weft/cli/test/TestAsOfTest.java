package io.weft.cli.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestAsOfTest {
    @Test
    void anInputRowHasItsOwnTimestampAndKeepRejectsAnOldOneAsARunWould(@TempDir Path folder) {
        Job job = new Job(folder).topology("""
                name: job
                input: {name: t, topic: in, types: {id: INT}}
                references:
                  r: {topic: rates, types: {rate: INT}, asOf: {_record.timestamp: _record.timestamp}, keep: 10d}
                outputs:
                  out: {topic: out, fields: {rate: r.rate}}
                """).write("job.test.yaml", """
                topology: job.yaml
                tests:
                  one:
                    references:
                      r:
                        - {rate: 1, _timestamp: "2024-01-01T00:00:00Z"}
                        - {rate: 2, _timestamp: "2024-01-20T00:00:00Z"}
                    input:
                      - {id: 1, _timestamp: "2024-01-05T00:00:00Z"}
                      - {id: 2, _timestamp: "2024-01-15T00:00:00Z"}
                      - {id: 3, _timestamp: "2024-01-25T00:00:00Z"}
                    outputs:
                      out: [{rate: 1}, {rate: 2}]
                    rejects: [{row: 1, reason: missing, message: keep}]
                """);
        assertThat(job.weft("test", job.path("job.test.yaml").toString()).out()).contains("1 passed, 0 failed");
    }
}
