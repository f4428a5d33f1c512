package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.connector.xref.ListRecord;
import io.weft.expression.FieldUse;
import io.weft.merge.count.RejectReason;
import io.weft.merge.reject.Rejection;
import io.weft.plan.Mapper;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.plan.RecordField;
import io.weft.plan.Source;
import io.weft.plan.Target;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import org.jspecify.annotations.Nullable;

/** Maps and encodes merged records for one output. */
public final class OutputStage {
    private final OutputPlan output;
    private final int index;
    private final Destination destination;
    private final Mapper mapper;
    private final DrainRows drainRows;
    private final boolean logsDeletes;
    private final @Nullable TableMapping table;
    private final byte @Nullable [] fieldsKey;

    public OutputStage(Plan plan, int index, Destination destination) {
        this.output = plan.outputs().get(index);
        this.index = index;
        this.destination = destination;
        this.mapper = Mapper.of(output);
        this.drainRows = new DrainRows(output.type());
        this.table = TableMapping.of(output);
        // Only rows from a topic outlast their run.
        this.fieldsKey = plan.input().source() instanceof Source.Topic ? FieldsKey.of(output.type()) : null;
        FieldUse operation =
                new FieldUse(Plan.RECORD_SLOT, plan.input().recordFields().indexOf(RecordField.OP));
        this.logsDeletes =
                output.fields().stream().anyMatch(field -> field.uses().contains(operation));
    }

    /**
     * The pair's message, or null if this output does not take it.
     *
     * @throws Rejection if it cannot be made or would not be accepted
     */
    @Nullable
    public Message message(RecordState state, Frame frame) {
        boolean toTopic = output.target() instanceof Target.Topic;
        boolean deletesRow = table != null && table.deletes(state);
        Object[] row;
        Object key;
        try {
            // A file or a list cannot delete. It takes a delete as a row only if the mapping says that it is one.
            if (!state.passes(output.where(), frame) || (state.delete && !toTopic && !logsDeletes && !deletesRow)) {
                return null;
            }
            row = state.delete && toTopic
                    ? null
                    : table != null && deletesRow ? table.keyOnly(frame) : mapper.map(frame);
            key = output.target() instanceof Target.Topic topic && topic.key() != null
                    ? topic.key().expression().evaluate(frame)
                    : null;
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.EXPRESSION, output.name(), failure);
        }
        try {
            return checked(
                    table == null
                            ? encode(state.record, key, row)
                            : new Message(index, fieldsKey, table.encode(state, frame, requireNonNull(row))),
                    toTopic ? state.record.headerSize() : 0);
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.OUTPUT, output.name(), failure);
        }
    }

    private Message encode(InputRecord record, @Nullable Object key, Object @Nullable [] row) {
        if (output.target() instanceof Target.Topic topic) {
            byte[] keyBytes = topic.key() == null
                    ? record.key()
                    : key == null ? null : topic.key().encoder().encode(key);
            return new Message(
                    index, keyBytes, row == null ? null : topic.values().encode(row));
        }
        if (output.target() instanceof Target.Xref list) {
            ListRecord.Entry pair = list.pairs().apply(requireNonNull(row));
            return new Message(index, pair.key(), pair.value());
        }
        ((Target.File) output.target()).rows().check(requireNonNull(row));
        return new Message(index, null, drainRows.encode(row));
    }

    private Message checked(Message message, int headerSize) {
        if (message.size() + headerSize > destination.room()) {
            throw new BadValueException(
                    "the message has " + (message.size() + headerSize) + " bytes, too large for the limit of "
                            + destination.largestMessage() + " bytes"
                            + (output.target() instanceof Target.Topic
                                    ? " (max.message.bytes of the topic " + destination.topic() + ")"
                                    : ""));
        } else if (message.key() == null && (destination.needsKey() || message.value() == null)) {
            throw new BadValueException(
                    "the key is null, but a tombstone or a compacted topic needs one. See to 'key'.");
        }
        return message;
    }
}
