package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.connector.xref.ListRecord;
import io.weft.expression.Expression;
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
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps and encodes merged records for one output. */
public final class OutputStage {
    private final OutputPlan output;
    private final int index;
    private final Destination destination;
    private final Mapper mapper;
    private final DrainRows drainRows;
    private final boolean keyedByRow;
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
        this.keyedByRow = output.grouping() == null
                && (passesKeyOn() || key().findAny().isPresent())
                && Stream.of(RecordField.OFFSET, RecordField.TIMESTAMP, RecordField.OP)
                        .noneMatch(field -> keyUses().contains(use(plan, field)));
        this.logsDeletes = !keyedByRow
                && output.fields().stream().anyMatch(field -> field.uses().contains(use(plan, RecordField.OP)));
    }

    private static FieldUse use(Plan plan, RecordField field) {
        return new FieldUse(Plan.RECORD_SLOT, plan.input().recordFields().indexOf(field));
    }

    /** Whether a later version of an input row replaces the earlier one here. A key that names the event does not. */
    boolean isKeyedByRow() {
        return keyedByRow;
    }

    /** Whether a delete event is written as a row. That needs a mapping that tells it from the others. */
    boolean logsDeletes() {
        return logsDeletes;
    }

    /** Whether this is a topic whose records keep the input's Kafka key. */
    boolean passesKeyOn() {
        return output.target() instanceof Target.Topic topic && topic.key() == null;
    }

    Set<FieldUse> keyUses() {
        return key().flatMap(expression -> expression.uses().stream()).collect(Collectors.toSet());
    }

    private Stream<Expression> key() {
        if (output.target() instanceof Target.Topic topic && topic.key() != null) {
            return Stream.of(topic.key().expression());
        }
        return table == null ? Stream.empty() : table.key();
    }

    /**
     * The pair's message, or null if this output does not take it.
     *
     * @throws Rejection if it cannot be made or would not be accepted
     */
    @Nullable
    public Message message(RecordState state, Frame frame) {
        Object[] row;
        Object key;
        try {
            if ((state.delete && !logsDeletes) || !state.passes(output.where(), frame)) {
                return null;
            }
            row = mapper.map(frame);
            key = topicKey(frame);
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.EXPRESSION, output.name(), failure);
        }
        try {
            return checked(
                    table == null
                            ? encode(state.record, key, row)
                            : new Message(index, fieldsKey, table.encode(state, frame, row)),
                    state.record);
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.OUTPUT, output.name(), failure);
        }
    }

    /**
     * The message that deletes the pair's row from a keyed output, or null if its key is null.
     *
     * @throws Rejection if it cannot be made or would not be accepted
     */
    @Nullable
    Message delete(InputRecord record, Frame frame) {
        try {
            if (table != null) {
                byte[] delete = table.encodeDelete(record, frame);
                return delete == null ? null : checked(new Message(index, fieldsKey, delete), record);
            }
            Message tombstone = encode(record, topicKey(frame), null);
            return tombstone.key() == null ? null : checked(tombstone, record);
        } catch (BadValueException failure) {
            throw new Rejection(RejectReason.OUTPUT, output.name() + ": the key of the row to delete", failure);
        }
    }

    /** Equal for two deletes of one record exactly when they delete the same row. */
    ByteBuffer identity(Message delete) {
        return ByteBuffer.wrap(requireNonNull(table == null ? delete.key() : delete.value()));
    }

    private @Nullable Object topicKey(Frame frame) {
        return output.target() instanceof Target.Topic topic && topic.key() != null
                ? topic.key().expression().evaluate(frame)
                : null;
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
        byte[] encoded = ((Target.File) output.target()).rows().encode(requireNonNull(row));
        return destination.isTopic()
                ? new Message(index, null, drainRows.encode(row))
                : new Message(index, output.sortKey(row), encoded);
    }

    private Message checked(Message message, InputRecord record) {
        int headerSize = output.target() instanceof Target.Topic ? record.headerSize() : 0;
        if (message.size() + headerSize > destination.room()) {
            throw new BadValueException(
                    "the message has " + (message.size() + headerSize) + " bytes, too large for the limit of "
                            + destination.largestMessage() + " bytes"
                            + (output.target() instanceof Target.Topic
                                    ? " (max.message.bytes of the topic " + destination.topic() + ")"
                                    : ""));
        } else if (message.key() == null && destination.needsKey()) {
            throw new BadValueException(
                    "the key is null, but a compacted topic needs one. Set 'key' on the output to an expression that is never null.");
        }
        return message;
    }
}
