package io.weft.merge;

import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.merge.count.Verdict;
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
    private final Outputs outputs;

    /** The indexes of the references that the keys of outputs are made from. */
    private final int[] keyReferences;

    private final List<ListUse.Call> inputCalls;
    private final List<ReferenceStage> references;
    private final List<List<ListUse.Call>> referenceCalls;

    Matching(
            Plan plan,
            InputStage input,
            Outputs outputs,
            List<Workers> workers,
            TaskLists lists,
            CommittedCounts committedCounts) {
        this.lists = lists;
        this.committedCounts = committedCounts;
        this.input = input;
        this.outputs = outputs;
        this.keyReferences = IntStream.range(0, workers.size())
                .filter(i -> outputs.deleters().stream()
                        .anyMatch(output ->
                                output.references().contains(plan.references().get(i))))
                .toArray();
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

    private RecordState read(InputRecord record) {
        RecordState state = input.read(record, lists.newReading());
        if (state.delete && !outputs.needsDeletedRows()) {
            state.end(Verdict.FILTERED);
        }
        return state;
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
                RecordState state = read(record);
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
            matchPriorRows(batch);
        }

        List<RecordState> batch() {
            return batch;
        }

        /** The record as it stands once all before it have written: the same, or matched again. It is called once for each, in order. */
        RecordState settle(RecordState state) {
            if (state.lists == null || !lists.readsOwnWrites() || !state.lists.isOutdated()) {
                return state;
            }
            RecordState again = read(state.record);
            again.lookups = committedCounts.newPendingCounts();
            again.holds = state.holds;
            again.hold = state.hold;
            input.filter(again);
            for (int i = 0; i < references.size(); i++) {
                references.get(i).merge(List.of(again), allowance, counts, found.get(i));
            }
            matchPriorRows(List.of(again));
            return again;
        }

        /** Looks up the old rows whose keys in the outputs come from references. These lookups are not counted. */
        private void matchPriorRows(List<RecordState> states) {
            if (keyReferences.length == 0) {
                return;
            }
            List<RecordState> oldRows = new ArrayList<>();
            for (RecordState state : states) {
                PriorRow prior = state.prior;
                if (prior != null
                        && state.waits == null
                        && state.rejection == null
                        && outputs.deleters().stream().anyMatch(output -> output.needsLookup(state, prior))) {
                    RecordState old = new RecordState(state.record);
                    old.delete = true;
                    old.lists = state.lists;
                    old.frames = List.of(prior.frame());
                    prior.lookup = old;
                    oldRows.add(old);
                }
            }
            for (int i = 0; i < keyReferences.length && !oldRows.isEmpty(); i++) {
                references.get(keyReferences[i]).mergeDeleted(oldRows, allowance, committedCounts.newPendingCounts());
            }
        }
    }
}
