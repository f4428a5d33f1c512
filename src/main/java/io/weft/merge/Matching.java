package io.weft.merge;

import io.weft.metrics.Ledger;
import io.weft.metrics.Tally;
import io.weft.plan.ListUse;
import io.weft.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes input records through the input's {@code where} and the references. */
final class Matching {
    private final TaskLists lists;
    private final Ledger ledger;
    private final InputStage input;
    private final List<ListUse.Call> inputCalls;
    private final List<ReferenceStage> references;
    private final List<List<ListUse.Call>> referenceCalls;

    Matching(Plan plan, List<Workers> workers, TaskLists lists, Ledger ledger) {
        this.lists = lists;
        this.ledger = ledger;
        this.input = new InputStage(plan);
        this.inputCalls = ListUse.calls(plan, Stream.ofNullable(plan.input().where()));
        this.references = IntStream.range(0, workers.size())
                .mapToObj(i -> new ReferenceStage(plan, i, workers.get(i)))
                .toList();
        this.referenceCalls = plan.references().stream()
                .map(reference -> ListUse.calls(plan, reference.expressions()))
                .toList();
    }

    Round match(List<InputRecord> records, @Nullable Holds holds, Allowance allowance, Tally tally) {
        return new Round(records, holds, allowance, tally);
    }

    /** One batch, matched with one round of lookups for each reference, as if none of its records wrote to a list. */
    final class Round {
        private final Allowance allowance;
        private final Tally tally;
        private final List<Work> batch;
        private final List<Probes> found = new ArrayList<>();

        private Round(List<InputRecord> records, @Nullable Holds holds, Allowance allowance, Tally tally) {
            this.allowance = allowance;
            this.tally = tally;
            this.batch = new ArrayList<>(records.size());
            for (InputRecord record : records) {
                Work work = input.read(record, lists.newReading());
                work.lookups = lists.readsOwnWrites() || holds != null ? ledger.newTally() : null;
                work.holds = holds;
                work.hold = holds == null ? Hold.NONE : holds.of(batch.size());
                batch.add(work);
            }
            lists.fetch(inputCalls, batch);
            batch.forEach(input::filter);
            for (int i = 0; i < references.size(); i++) {
                lists.fetch(referenceCalls.get(i), batch);
                found.add(references.get(i).merge(batch, allowance, tally, null));
            }
        }

        List<Work> batch() {
            return batch;
        }

        /** The record as it stands once all before it have written: the same, or matched again. It is called once for each, in order. */
        Work settle(Work work) {
            if (work.lists == null || !lists.readsOwnWrites() || !work.lists.isOutdated()) {
                return work;
            }
            Work again = input.read(work.record, lists.newReading());
            again.lookups = ledger.newTally();
            again.holds = work.holds;
            again.hold = work.hold;
            input.filter(again);
            for (int i = 0; i < references.size(); i++) {
                references.get(i).merge(List.of(again), allowance, tally, found.get(i));
            }
            return again;
        }
    }
}
