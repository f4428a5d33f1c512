package io.weft.merge;

import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.merge.hold.BatchHolds;
import io.weft.merge.hold.HeldSince;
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
    private final CommittedCounts committedCounts;
    private final InputStage input;
    private final List<ListUse.Call> inputCalls;
    private final List<ReferenceStage> references;
    private final List<List<ListUse.Call>> referenceCalls;

    Matching(Plan plan, List<Workers> workers, TaskLists lists, CommittedCounts committedCounts) {
        this.lists = lists;
        this.committedCounts = committedCounts;
        this.input = new InputStage(plan);
        this.inputCalls = ListUse.calls(plan, Stream.ofNullable(plan.input().where()));
        this.references = IntStream.range(0, workers.size())
                .mapToObj(i -> new ReferenceStage(plan, i, workers.get(i)))
                .toList();
        this.referenceCalls = plan.references().stream()
                .map(reference -> ListUse.calls(plan, reference.expressions()))
                .toList();
    }

    Round match(List<InputRecord> records, @Nullable BatchHolds holds, Allowance allowance, PendingCounts counts) {
        return new Round(records, holds, allowance, counts);
    }

    /** One batch, matched with one round of lookups for each reference, as if none of its records wrote to a list. */
    final class Round {
        private final Allowance allowance;
        private final PendingCounts counts;
        private final List<RecordState> batch;
        private final List<Probes> found = new ArrayList<>();

        private Round(
                List<InputRecord> records, @Nullable BatchHolds holds, Allowance allowance, PendingCounts counts) {
            this.allowance = allowance;
            this.counts = counts;
            this.batch = new ArrayList<>(records.size());
            for (InputRecord record : records) {
                RecordState state = input.read(record, lists.newReading());
                state.lookups = lists.readsOwnWrites() || holds != null ? committedCounts.newPendingCounts() : null;
                state.holds = holds;
                state.hold = holds == null ? HeldSince.NONE : holds.of(batch.size());
                batch.add(state);
            }
            lists.fetch(inputCalls, batch);
            batch.forEach(input::filter);
            for (int i = 0; i < references.size(); i++) {
                lists.fetch(referenceCalls.get(i), batch);
                found.add(references.get(i).merge(batch, allowance, counts, null));
            }
        }

        List<RecordState> batch() {
            return batch;
        }

        /** The record as it stands once all before it have written: the same, or matched again. It is called once for each, in order. */
        RecordState settle(RecordState state) {
            if (state.lists == null || !lists.readsOwnWrites() || !state.lists.isOutdated()) {
                return state;
            }
            RecordState again = input.read(state.record, lists.newReading());
            again.lookups = committedCounts.newPendingCounts();
            again.holds = state.holds;
            again.hold = state.hold;
            input.filter(again);
            for (int i = 0; i < references.size(); i++) {
                references.get(i).merge(List.of(again), allowance, counts, found.get(i));
            }
            return again;
        }
    }
}
