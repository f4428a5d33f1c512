package io.weft.runtime.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import io.weft.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseInputIT {
    private static final int ROWS = 40_000;

    /** The query stops at a lock that the test holds, most of the way through. The test then breaks its connection. */
    @Test
    void aReadingThatAnOutageBreaksOffStartsOverAndRepeatsNoRow(@TempDir Path folder) throws Exception {
        TestDatabase database = TestDatabase.create(TestDatabase.Product.POSTGRESQL, folder);
        try (Job job = new Job(folder);
                Connection holder = DriverManager.getConnection(database.url());
                Statement lock = holder.createStatement()) {
            lock.execute("SELECT pg_advisory_lock(4711)");
            Job.Running running =
                    job.topology("""
                    name: outage
                    input:
                      name: t
                      jdbc:
                        url: "%s"
                        query: SELECT n FROM generate_series(1, %d) n WHERE n <> 35000 OR pg_advisory_xact_lock(4711) IS NOT NULL
                    outputs:
                      out: {file: out.csv, fields: {n: t.n, row: _record.number}}
                    """.formatted(database.url(), ROWS)).start();

            running.awaitThat(() -> !database.rows(
                            "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objid = 4711 AND NOT granted")
                    .isEmpty());
            lock.execute("SELECT pg_advisory_unlock(4711)");

            running.end().expect(0);
            assertThat(job.lines("out.csv").stream().skip(1).toList())
                    .isEqualTo(IntStream.rangeClosed(1, ROWS)
                            .mapToObj(n -> n + "," + n)
                            .toList());
        }
    }
}
