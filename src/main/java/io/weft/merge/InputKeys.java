package io.weft.merge;

import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads from input records the key that each will ask of a reference that is matched on the input alone. */
public final class InputKeys {
    private final InputStage input;
    private final ReferencePlan reference;
    private final KeyEncoding encoding;

    public InputKeys(Plan plan, ReferencePlan reference) {
        this.input = new InputStage(plan);
        this.reference = reference;
        this.encoding = new KeyEncoding(reference.padded());
    }

    /** Null if the record will look nothing up. */
    public @Nullable JoinKey of(InputRecord record) {
        List<Frame> frames = input.read(record, null).frames;
        if (frames.isEmpty()) {
            return null;
        }
        Object[] values = new Object[reference.keys().size()];
        try {
            Arrays.setAll(values, part -> reference.keys().get(part).probe().evaluate(frames.get(0)));
        } catch (BadValueException failure) {
            return null;
        }
        return encoding.key(values);
    }
}
