package io.weft.testing;

import io.weft.connector.kafka.Offsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder, and topics of its own on the shared broker. */
public abstract class KafkaTest {
    /** Payments on "in" against accounts on "ref", to "out". */
    protected static final String ENRICH = """
            name: ${K}
            input: {name: t, topic: "${K}-in", types: {n: INT, acct: VARCHAR}}
            references:
              a:
                topic: ${K}-ref
                types: {id: VARCHAR, name: VARCHAR, city: VARCHAR}
                match: {id: t.acct}
            outputs:
              out:
                topic: ${K}-out
                fields: {n: t.n, name: a.name}
            """;

    protected TestTopics topics;
    protected Job job;

    @BeforeEach
    void openJob(@TempDir Path folder) {
        topics = new TestTopics();
        job = new Job(folder).on(topics).topology(ENRICH);
    }

    @AfterEach
    void closeJob() throws Exception {
        job.close();
        topics.close();
    }

    /** Accounts A{from} to A{to - 1}, each named after its number. */
    protected final void accounts(int from, int to) {
        IntStream.range(from, to)
                .forEach(n ->
                        topics.add("ref", "A" + n, "{'id':'A%d','name':'name%d','city':'city%d'}".formatted(n, n, n)));
        topics.flush();
    }

    /** Payment n is for account n modulo {@code accounts}. */
    protected final void payments(int from, int to, int accounts) {
        IntStream.range(from, to)
                .forEach(n -> topics.add("in", "t" + n, "{'n':%d,'acct':'A%d'}".formatted(n, n % accounts)));
        topics.flush();
    }

    /** What {@link #payments} gives when every account is there, sorted as text. */
    protected static List<String> enriched(int from, int to, int accounts) {
        return IntStream.range(from, to)
                .mapToObj(n -> "{'n':%d,'name':'name%d'}".formatted(n, n % accounts))
                .sorted()
                .toList();
    }

    protected final List<String> sortedOutput(int count) {
        return topics.awaitValues("out", count).stream().sorted().toList();
    }

    /** How many offsets of the input the topology has committed. */
    protected final long committed() {
        return Offsets.distance(Map.of(), topics.offsets("in").committed(topics.prefix()));
    }
}
