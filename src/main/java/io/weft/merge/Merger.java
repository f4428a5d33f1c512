package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.merge.count.RejectReason;
import io.weft.merge.hold.BatchHolds;
import io.weft.merge.hold.KeyOrderQueues;
import io.weft.merge.reject.RejectWriter;
import io.weft.merge.reject.Rejection;
import io.weft.plan.ListUse;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.Budget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes batches of input records through the references to the outputs. Each task has one, and uses it serially. */
public final class Merger {
    private static final int SHRINKING = 8;

    private final Plan plan;
    private final CommittedCounts committedCounts;
    private final TaskLists lists;
    private final Matching matching;
    private final List<ListUse.Call> outputCalls;
    private final Outputs outputs;
    private final RejectWriter rejects;

    /** How many records fitted the allowance lately. */
    private int stride = Integer.MAX_VALUE;

    /** The Kafka key of the last record that was merged, if that was a delete event. */
    private byte @Nullable [] deletedKey;

    /**
     * @param workers one for each reference
     * @param destinations one for each output, and then the rejects'
     * @param compactedInput whether the input is a compacted topic
     */
    public Merger(
            Plan plan,
            List<Workers> workers,
            ListStores stores,
            List<Destination> destinations,
            CommittedCounts committedCounts,
            boolean compactedInput) {
        this.plan = plan;
        this.committedCounts = committedCounts;
        this.lists = new TaskLists(plan, stores);
        this.outputs = new Outputs(plan, destinations);
        this.matching =
                new Matching(plan, new InputStage(plan, compactedInput), outputs, workers, lists, committedCounts);
        this.outputCalls = ListUse.calls(plan, plan.outputs().stream().flatMap(OutputPlan::expressions));
        this.rejects = new RejectWriter(plan, destinations.get(plan.rejectsIndex()));
    }

    /**
     * Whether a record's outcome may depend on the records before it, so that one merger must take them all in order. That is
     * so if it reads a list that they write, if it draws numbers from a sequence, and for a topic, whose tombstones follow deletes.
     */
    public static boolean needsInputOrder(Plan plan) {
        ListUse lists = ListUse.of(plan);
        return !Collections.disjoint(lists.read().keySet(), lists.written())
                || plan.references().stream().anyMatch(ReferencePlan::assigns)
                || plan.input().source() instanceof Source.Topic;
    }

    /**
     * Merges as many of the first records as memory allows, and at least one.
     *
     * @param holds null if no record can be held, so that {@code missing} applies at once
     */
    public Merged merge(List<InputRecord> batch, @Nullable BatchHolds holds) {
        while (true) {
            List<InputRecord> part = batch.subList(0, Math.min(Math.min(stride, lists.longestBatch()), batch.size()));
            try {
                Merged merged = attempt(part, holds);
                stride = (int) Math.min(Integer.MAX_VALUE, stride + 1L + stride / 4);
                return merged;
            } catch (Budget.SpentException tooMuch) {
                if (part.size() == 1) {
                    return tooLarge(part.get(0), holds);
                }
                stride = Math.max(1, part.size() / SHRINKING);
            }
        }
    }

    private Merged attempt(List<InputRecord> records, @Nullable BatchHolds holds) {
        Allowance allowance = Allowance.of(records.size(), plan.references().size());
        PendingCounts counts = committedCounts.newPendingCounts();
        lists.beginBatch();
        Matching.Round round = matching.match(records, holds, allowance, counts);
        KeyOrderQueues queues = holds == null ? null : new KeyOrderQueues(holds);
        List<RecordState> batch = round.batch();
        lists.fetch(outputCalls, batch);
        List<Outcome> outcomes = new ArrayList<>(batch.size());
        byte[] deleted = deletedKey;
        for (RecordState matched : batch) {
            RecordState state = round.settle(matched);
            if (state.prior != null
                    && state.prior.cause() == PriorRow.Cause.TOMBSTONE
                    && Arrays.equals(deleted, state.record.key())) {
                // Debezium follows each delete with a tombstone. The delete has removed the row, or has been rejected.
                state.prior = null;
            }
            deleted = keyIfDeleted(state);
            if (queues != null) {
                queues.admit(state);
            }
            Outcome outcome = conclude(state, outputs.map(state, allowance.bytes()), counts);
            lists.wrote(outcome.messages());
            outcomes.add(outcome);
        }

        deletedKey = deleted;
        return new Merged(outcomes, counts, lists.endBatch());
    }

    /** The Kafka key of a delete event, and null for any other record. */
    private static byte @Nullable [] keyIfDeleted(RecordState state) {
        return state.prior != null && state.prior.cause() == PriorRow.Cause.DELETE ? state.record.key() : null;
    }

    private Outcome conclude(RecordState state, List<Message> messages, PendingCounts counts) {
        if (state.waits != null) {
            return new Outcome(state.record, List.of(), state.waits);
        }
        if (state.lookups != null) {
            counts.add(state.lookups);
        }
        counts.count(requireNonNull(state.verdict));
        if (state.rejection != null) {
            counts.count(state.rejection.reason());
            return new Outcome(state.record, List.of(rejects.write(state.record, state.rejection)), null);
        }
        for (Message message : messages) {
            // A grouped output counts the rows of its groups.
            if (plan.outputs().get(message.destination()).grouping() == null) {
                counts.countWritten(message.destination());
            }
        }
        return new Outcome(state.record, messages, null);
    }

    private Merged tooLarge(InputRecord record, @Nullable BatchHolds holds) {
        RecordState state = new RecordState(record);
        state.reject(new Rejection(
                RejectReason.MULTIPLE,
                "This record alone needs more than " + Allowance.MOST_ROWS + " reference rows or "
                        + Allowance.MOST_MEGABYTES + " MB of output. Match on more keys."));
        if (holds != null) {
            new KeyOrderQueues(holds).admit(state);
        }
        PendingCounts counts = committedCounts.newPendingCounts();
        return new Merged(List.of(conclude(state, List.of(), counts)), counts, List.of());
    }
}
