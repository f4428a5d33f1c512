package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.metrics.Ledger;
import io.weft.metrics.RejectReason;
import io.weft.metrics.Tally;
import io.weft.metrics.Verdict;
import io.weft.plan.ListUse;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.record.Frame;
import io.weft.reference.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes batches of input records through the references to the outputs. Each task has one, and uses it serially. */
public final class Merger {
    private static final int SHRINKING = 8;

    private final Plan plan;
    private final Ledger ledger;
    private final TaskLists lists;
    private final Matching matching;
    private final List<ListUse.Call> outputCalls;
    private final List<BiFunction<Work, Frame, @Nullable Message>> outputs;
    private final RejectWriter rejects;

    /** How many records fitted the allowance lately. */
    private int stride = Integer.MAX_VALUE;

    /**
     * @param workers one for each reference
     * @param destinations one for each output, and then the rejects'
     */
    public Merger(Plan plan, List<Workers> workers, ListStores stores, List<Destination> destinations, Ledger ledger) {
        this.plan = plan;
        this.ledger = ledger;
        this.lists = new TaskLists(plan, stores);
        this.matching = new Matching(plan, workers, lists, ledger);
        this.outputCalls = ListUse.calls(plan, plan.outputs().stream().flatMap(OutputPlan::expressions));
        this.outputs = IntStream.range(0, plan.outputs().size())
                .mapToObj(i -> stage(i, destinations.get(i)))
                .toList();
        this.rejects = new RejectWriter(plan, destinations.get(outputs.size()));
    }

    private BiFunction<Work, Frame, @Nullable Message> stage(int index, Destination destination) {
        OutputPlan output = plan.outputs().get(index);
        return output.grouping() == null
                ? new OutputStage(plan, index, destination)::message
                : new PartStage(output.name(), output.grouping(), index, destination)::message;
    }

    /**
     * Merges as many of the first records as memory allows, and at least one.
     *
     * @param holds null if no record can be held, so that {@code missing} applies at once
     */
    public Merged merge(List<InputRecord> batch, @Nullable Holds holds) {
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

    private Merged attempt(List<InputRecord> records, @Nullable Holds holds) {
        Allowance allowance = Allowance.of(records.size(), plan.references().size());
        Tally tally = ledger.newTally();
        lists.beginBatch();
        Matching.Round round = matching.match(records, holds, allowance, tally);
        Queues queues = holds == null ? null : new Queues(holds);
        List<Work> batch = round.batch();
        lists.fetch(outputCalls, batch);
        List<Outcome> outcomes = new ArrayList<>(batch.size());
        for (Work matched : batch) {
            Work work = round.settle(matched);
            if (queues != null) {
                queues.admit(work);
            }
            Outcome outcome = conclude(work, work.isOpen() ? map(work, allowance.bytes()) : List.of(), tally);
            lists.wrote(outcome.messages());
            outcomes.add(outcome);
        }
        lists.endBatch(tally);
        return new Merged(outcomes, tally);
    }

    /** Every message is made and checked before any is sent, since a rejected record writes to no output. */
    private List<Message> map(Work work, Budget bytes) {
        List<Message> messages = new ArrayList<>(outputs.size());
        try {
            for (Frame pair : work.frames) {
                Frame frame = plan.shared() == 0 ? pair : pair.with(Plan.SHARED_SLOT, new Object[plan.shared()]);
                for (BiFunction<Work, Frame, @Nullable Message> output : outputs) {
                    Message message = output.apply(work, frame);
                    if (message != null) {
                        bytes.spend(message.size());
                        messages.add(message);
                    }
                }
            }
            work.end(messages.isEmpty() ? Verdict.FILTERED : Verdict.EMITTED);
        } catch (Rejection rejection) {
            work.reject(rejection);
        }
        return messages;
    }

    private Outcome conclude(Work work, List<Message> messages, Tally tally) {
        if (work.waits != null) {
            return new Outcome(work.record, List.of(), work.waits);
        }
        if (work.lookups != null) {
            tally.add(work.lookups);
        }
        tally.count(requireNonNull(work.verdict));
        if (work.rejection != null) {
            tally.count(work.rejection.reason());
            return new Outcome(work.record, List.of(rejects.write(work.record, work.rejection)), null);
        }
        for (Message message : messages) {
            // A grouped output counts the rows of its groups.
            if (plan.outputs().get(message.destination()).grouping() == null) {
                tally.countWritten(message.destination());
            }
        }
        return new Outcome(work.record, messages, null);
    }

    private Merged tooLarge(InputRecord record, @Nullable Holds holds) {
        Work work = new Work(record);
        work.reject(new Rejection(
                RejectReason.MULTIPLE,
                "This record alone needs more than " + Allowance.MOST_ROWS + " reference rows or "
                        + Allowance.MOST_MEGABYTES + " MB of output. Match on more keys."));
        if (holds != null) {
            new Queues(holds).admit(work);
        }
        Tally tally = ledger.newTally();
        return new Merged(List.of(conclude(work, List.of(), tally)), tally);
    }
}
