package io.weft.merge;

import io.weft.merge.count.RejectReason;
import io.weft.merge.group.GroupLayout;
import io.weft.merge.reject.Rejection;
import io.weft.plan.Grouping;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import org.jspecify.annotations.Nullable;

/** Makes what a merged record adds to its group, for an output that has {@code groupBy}. */
final class AggregateStage {
    private final String name;
    private final Grouping grouping;
    private final GroupLayout layout;
    private final int index;
    private final Destination destination;

    AggregateStage(String name, Grouping grouping, int index, Destination destination) {
        this.name = name;
        this.grouping = grouping;
        this.layout = new GroupLayout(grouping);
        this.index = index;
        this.destination = destination;
    }

    /** As {@link OutputStage#message}. */
    @Nullable
    Message message(RecordState state, Frame frame) {
        PriorRow prior = state.prior;
        if (prior != null && (prior.cause() == PriorRow.Cause.DELETE || prior.cause() == PriorRow.Cause.UPDATE)) {
            throw new Rejection(
                    RejectReason.OUTPUT,
                    name + ": this change event replaces or deletes a row, which 'groupBy' cannot take back out of its"
                            + " totals. Write the rows to a table with 'upsert', and group there. If the rows of"
                            + " flattened events never change, declare '__deleted' under 'types'.");
        }
        Message message;
        try {
            if (!state.passes(grouping.where(), frame)) {
                return null;
            }
            message = new Message(index, layout.keyOf(frame), layout.encode(layout.partOf(frame)));
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.EXPRESSION, name, failure);
        }
        if (message.size() > destination.room()) {
            throw new Rejection(
                    RejectReason.OUTPUT,
                    name + ": its group's keys and values have " + message.size()
                            + " bytes, too large for the limit of " + destination.largestMessage() + " bytes");
        }
        return message;
    }
}
