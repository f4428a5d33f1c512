package io.weft.merge;

import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads from input records the key that each will ask of a reference that is matched on the input alone. */
public final class InputKeys {
    private final InputStage input;
    private final ReferencePlan reference;
    private final KeyEncoding encoding;

    public InputKeys(Plan plan, ReferencePlan reference) {
        this.input = new InputStage(plan, false);
        this.reference = reference;
        this.encoding = new KeyEncoding(reference.padded());
    }

    /** The key of the record's row or, for a delete, of the row that it deletes. Null if it will look nothing up. */
    public @Nullable JoinKey of(InputRecord record) {
        RecordState state = input.read(record, null);
        if (state.prior != null && state.prior.isDelete()) {
            return keyOf(state.prior.frame());
        }
        return state.frames.isEmpty() ? null : keyOf(state.frames.get(0));
    }

    /** Hands over every key that the record may look up: that of its row, and that of the row which it replaces. */
    public void forEach(InputRecord record, Consumer<JoinKey> keys) {
        RecordState state = input.read(record, null);
        for (Frame frame : state.frames) {
            handOver(frame, keys);
        }
        if (state.prior != null) {
            handOver(state.prior.frame(), keys);
        }
    }

    private void handOver(Frame frame, Consumer<JoinKey> keys) {
        JoinKey key = keyOf(frame);
        if (key != null) {
            keys.accept(key);
        }
    }

    private @Nullable JoinKey keyOf(Frame frame) {
        Object[] values = new Object[reference.keys().size()];
        try {
            Arrays.setAll(values, part -> reference.keys().get(part).probe().evaluate(frame));
        } catch (BadValueException failure) {
            return null;
        }
        return encoding.key(values);
    }
}
