package io.weft.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Change;
import io.weft.format.MessageDecoder;
import io.weft.merge.count.RejectReason;
import io.weft.merge.count.Verdict;
import io.weft.merge.reject.Rejection;
import io.weft.plan.InputPlan;
import io.weft.plan.Plan;
import io.weft.plan.RecordField;
import io.weft.plan.Source;
import io.weft.record.BadValueException;
import io.weft.record.ByteSource;
import io.weft.record.Frame;
import io.weft.record.RowCodec;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes an input record into its first frame, and applies the input's {@code where}. */
final class InputStage {
    private final InputPlan input;
    private final Frame empty;
    private final @Nullable MessageDecoder decoder;
    private final RowCodec scratchCodec;

    InputStage(Plan plan) {
        this.input = plan.input();
        this.empty = new Frame(plan.slots());
        this.decoder =
                input.source() instanceof Source.Topic topic ? topic.values().decoder(input.projection()) : null;
        this.scratchCodec = ScratchRecord.codec(input);
    }

    RecordState read(InputRecord record, @Nullable ListReading lists) {
        RecordState state = new RecordState(record);
        state.lists = lists;
        Frame frame;
        try {
            byte[] value = record.value();
            frame = value == null
                    ? null
                    : decoder == null ? fromScratch(value) : fromTopic(state, decoder.decode(value));
        } catch (BadValueException unreadable) {
            state.reject(new Rejection(RejectReason.UNREADABLE, String.valueOf(unreadable.getMessage())));
            return state;
        }
        if (frame == null) {
            state.end(Verdict.FILTERED);
        } else {
            state.frames = List.of(lists == null ? frame : frame.reading(lists));
        }
        return state;
    }

    void filter(RecordState state) {
        try {
            if (state.verdict == null && !state.passes(input.where(), state.frames.get(0))) {
                state.end(Verdict.FILTERED);
            }
        } catch (BadValueException failure) {
            state.reject(new Rejection(RejectReason.EXPRESSION, input.name(), failure));
        }
    }

    private Frame fromScratch(byte[] value) {
        ScratchRecord scratch = ScratchRecord.decode(value);
        if (!scratch.readable()) {
            throw new BadValueException(new String(scratch.content(), UTF_8));
        }
        return frame(scratchCodec.read(new ByteSource(scratch.content())), field -> switch (field) {
            case NUMBER -> scratch.number();
            case FIRST -> scratch.number() == 1;
            case LAST -> scratch.last();
            default -> null;
        });
    }

    private @Nullable Frame fromTopic(RecordState state, Change change) {
        if (change.action() == Change.Action.TRUNCATE || change.action() == Change.Action.NONE) {
            return null;
        } else if (change.action() == Change.Action.PARTIAL_ROW) {
            int field = Arrays.asList(change.values()).indexOf(Change.UNAVAILABLE);
            throw new BadValueException(
                    "The change event leaves out the value of '"
                            + input.source().type().field(field).name()
                            + "', which did not change. Have the source send whole rows (in PostgreSQL: REPLICA IDENTITY FULL).");
        }
        state.delete = change.action() == Change.Action.DELETE;
        InputRecord record = state.record;
        return frame(change.values(), field -> switch (field) {
            case KEY ->
                record.key() == null
                        ? null
                        : ((Source.Topic) input.source()).keys().decode(record.key());
            case TOPIC -> record.topic();
            case PARTITION -> record.partition();
            case OFFSET -> record.offset();
            case TIMESTAMP -> Instant.ofEpochMilli(record.timestamp());
            case OP -> change.operation();
            case BEFORE -> change.before();
            default -> null;
        });
    }

    private Frame frame(Object[] row, Function<RecordField, @Nullable Object> about) {
        Frame frame = empty.with(Plan.INPUT_SLOT, row);
        if (input.usedRecordFields().isEmpty()) {
            return frame;
        }
        Object[] facts = new Object[input.recordFields().size()];
        for (RecordField field : input.usedRecordFields()) {
            facts[input.recordFields().indexOf(field)] = about.apply(field);
        }
        return frame.with(Plan.RECORD_SLOT, facts);
    }
}
