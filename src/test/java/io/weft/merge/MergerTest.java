package io.weft.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.merge.count.RejectReason;
import io.weft.merge.count.Summary;
import io.weft.plan.Plan;
import io.weft.record.Frame;
import io.weft.reference.Budget;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergerTest {
    @TempDir
    private Path folder;

    private MergeFixture fixture;

    private void plan(String reference) {
        fixture = new MergeFixture(folder, """
                name: job
                input: {name: t, topic: in, types: {n: INT, acct: INT}}
                references:
                  a: {topic: ref, types: {id: INT, v: INT}, match: {id: t.acct}, %s}
                outputs:
                  plain: {topic: plain, fields: {n: t.n, v: a.v}}
                  odd: {topic: odd, where: "MOD(t.n, 2) = 1", fields: {ratio: 100 / a.v}}
                """.formatted(reference));
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    /** A record for each account, numbered from 0. */
    private List<InputRecord> payments(int... accounts) {
        return IntStream.range(0, accounts.length)
                .mapToObj(n -> fixture.record("k", "{'n':%d,'acct':%d}".formatted(n, accounts[n])))
                .toList();
    }

    private static LookupResult row(Object id, Object value) {
        return LookupResult.of(Collections.singletonList(new Object[] {id, value}));
    }

    @Test
    void aRecordThatOneOutputFailsOnWritesToNoneAndItsNeighboursGoOn() {
        plan("missing: drop");
        fixture.addRows(0, "{'id':1,'v':5}", "{'id':1,'v':0}", "{'id':2,'v':4}");
        assertThat(fixture.merge(fixture.merger(false), payments(1, 1, 9, 2)))
                .satisfiesExactly(
                        first -> assertThat(first).isEqualTo("k={'n':0,'v':5}"),
                        second -> assertThat(second).isEqualTo("k={'n':0,'v':0}"),
                        reject -> assertThat(reject).startsWith("reject odd: ratio"),
                        plain -> assertThat(plain).isEqualTo("k={'n':3,'v':4}"),
                        odd -> assertThat(odd).isEqualTo("k={'ratio':25}"));
        Summary summary = fixture.counts.summary();
        assertThat(List.of(summary.read(), summary.emitted(), summary.dropped(), summary.rejected()))
                .containsExactly(4L, 2L, 1L, 1L);
        assertThat(summary.outputs().get("plain").written()).isEqualTo(3);
        assertThat(summary.references().get("a").matched()).isEqualTo(3);
    }

    @Test
    void aKeyThatFailsRejectsOnlyTheRecordsThatAskForIt() {
        plan("missing: keep");
        fixture.replace(
                0,
                (requests, budget) -> requests.stream()
                        .map(request -> request.key().values().equals(List.of(2))
                                ? new LookupResult.Failure("offset 7 is no JSON")
                                : row(1, 5))
                        .toList());
        assertThat(fixture.merge(fixture.merger(false), payments(1, 2, 1)))
                .containsExactly(
                        "k={'n':0,'v':5}",
                        "reject a: the key '2' has a row that cannot be read: offset 7 is no JSON",
                        "k={'n':2,'v':5}");
        assertThat(fixture.counts.rejects(RejectReason.UNREADABLE)).isEqualTo(1);
    }

    @Test
    void requestsAreDistinctByTheirKeyAndTheirArguments() {
        plan("missing: keep");
        List<String> asked = new CopyOnWriteArrayList<>();
        fixture.replace(0, new Reference() {
            @Override
            public List<Function<Frame, Object>> arguments() {
                return List.of(frame -> (int) frame.row(Plan.INPUT_SLOT)[0] / 2 + 1);
            }

            @Override
            public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
                requests.forEach(request -> asked.add(request.key() + " " + request.arguments()));
                return requests.stream()
                        .map(request -> row(1, request.arguments().get(0)))
                        .toList();
            }
        });
        assertThat(fixture.merge(fixture.merger(false), payments(1, 1, 1)))
                .containsExactly("k={'n':0,'v':1}", "k={'n':1,'v':1}", "k={'ratio':100}", "k={'n':2,'v':2}");
        assertThat(asked).containsExactly("'1' [1]", "'1' [2]");
    }

    @Test
    void aBatchThatNeedsTooMuchMemoryIsMergedInPartsAndCountedOnce() {
        plan("missing: keep");
        fixture.replace(
                0,
                (requests, budget) -> requests.stream()
                        .map(request -> {
                            int account = (int) request.key().values().get(0);
                            budget.spend(account == 4 ? Allowance.MOST_ROWS + 1 : 60_000);
                            return row(account, account);
                        })
                        .toList());
        assertThat(fixture.merge(fixture.merger(false), payments(1, 2, 4, 5)))
                .map(message -> StringUtils.left(message, 24))
                .containsExactly(
                        "k={'n':0,'v':1}",
                        "k={'n':1,'v':2}",
                        "k={'ratio':50}",
                        "reject This record alone",
                        "k={'n':3,'v':5}",
                        "k={'ratio':20}");
        assertThat(fixture.counts.summary().references().get("a").matched()).isEqualTo(3);
    }
}
