package io.weft.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.merge.count.CommittedCounts;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.support.Problems;
import io.weft.testing.Plans;
import io.weft.topology.Topology;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkersTest {
    private static final KeyEncoding ENCODING = new KeyEncoding(List.of(false));

    private static List<JoinKey> keys(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> ENCODING.key(new Object[] {n}))
                .toList();
    }

    private static List<LookupResult> echo(List<? extends LookupRequest> keys) {
        return keys.stream()
                .map(request -> LookupResult.of(
                        Collections.singletonList(request.key().values().toArray())))
                .toList();
    }

    private static Workers workers(Path folder, Reference reference) {
        Topology topology = Plans.read(folder, """
                name: job
                input: {topic: in}
                references: {r: {jdbc: {url: "jdbc:sqlite:none.db", table: r}, match: {a: b}, maxWorkers: 3, workerSize: 4}}
                outputs: {o: {topic: out, copy: [input]}}
                """, new Problems());
        return new Workers(
                topology.references().get(0),
                reference,
                CommittedCounts.of(topology).reference(0));
    }

    @Test
    void exactlyMaxWorkersGroupsOfWorkerSizeRunAtOnceAndAStuckReferenceStarvesNoOther(@TempDir Path folder) {
        List<Integer> begun = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        try (Workers stuck = workers(folder, (group, budget) -> {
                    begun.add(group.size());
                    gate.join();
                    return echo(group);
                });
                Workers other = workers(folder, (group, budget) -> echo(group))) {
            CompletableFuture<List<LookupResult>> rows =
                    CompletableFuture.supplyAsync(() -> stuck.lookUp(keys(18), new Budget(100)));
            await().during(Duration.ofMillis(200)).until(() -> begun.size() == 3);
            assertThat(other.lookUp(keys(50), new Budget(100))).hasSize(50);

            gate.complete(null);
            assertThat(rows.join().stream().map(group -> group.rows().get(0)[0]))
                    .containsExactlyElementsOf(IntStream.range(0, 18).boxed().toList());
            assertThat(begun).containsExactlyInAnyOrder(4, 4, 4, 4, 2);
        }
    }
}
