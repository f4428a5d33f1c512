package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.expression.FieldRead;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import java.util.List;

/** Makes an output's row from a merged record. */
public sealed interface Mapper {
    /** @throws BadValueException if an expression fails; the message names the field */
    Object[] map(Frame frame);

    static Mapper of(OutputPlan output) {
        return output.isSimple() ? new Simple(output.fields()) : new Advanced(output.fields(), output.type());
    }

    static Object[] evaluateAll(List<Expression> fields, RecordType type, Frame frame) {
        Object[] row = new Object[fields.size()];
        for (int i = 0; i < row.length; i++) {
            try {
                row[i] = fields.get(i).evaluate(frame);
            } catch (BadValueException failure) {
                throw failure.within(type.field(i).name());
            }
        }
        return row;
    }

    /** Copies flat fields without looking at them, so they may stay the undecoded bytes that they came as. */
    final class Simple implements Mapper {
        private final int[] slots;
        private final int[] indexes;

        Simple(List<Expression> fields) {
            slots = fields.stream()
                    .mapToInt(field -> ((FieldRead) field).slot())
                    .toArray();
            indexes = fields.stream()
                    .mapToInt(field -> ((FieldRead) field).index())
                    .toArray();
        }

        @Override
        public Object[] map(Frame frame) {
            Object[] row = new Object[slots.length];
            for (int i = 0; i < row.length; i++) {
                Object[] source = frame.row(slots[i]);
                if (source != null) {
                    row[i] = source[indexes[i]];
                }
            }
            return row;
        }
    }

    /** Evaluates an expression for each field. */
    record Advanced(List<Expression> fields, RecordType type) implements Mapper {
        @Override
        public Object[] map(Frame frame) {
            return evaluateAll(fields, type, frame);
        }
    }
}
