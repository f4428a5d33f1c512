package io.weft.format.avro;

import static java.util.Objects.requireNonNull;

import io.weft.format.Verbatim;
import io.weft.record.BadValueException;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Writes rows as records. {@link Verbatim} values that lie side by side in their message are copied as one run. */
final class RecordWriter implements ValueWriter {
    private static final byte[] NO_RUN = {};

    private final Step[] steps;

    /**
     * @param source the value's index in the row, or -1 for a constant
     * @param branchByte the encoded number of the union's branch, which goes before verbatim bytes; -1 if there is none
     */
    record Step(String name, int source, int branchByte, ValueWriter writer) {
        static Step of(String name, int source, Schema schema, ValueWriter writer) {
            int branch = schema.isUnion() ? schema.getTypes().indexOf(AvroTypes.withoutNull(schema)) : -1;
            return new Step(name, source, branch < 0 ? -1 : 2 * branch, writer);
        }
    }

    RecordWriter(List<Step> steps) {
        this.steps = steps.toArray(Step[]::new);
    }

    @Override
    public void write(@Nullable Object record, AvroOutput output) {
        Object[] row = (Object[]) requireNonNull(record);
        byte[] run = NO_RUN;
        int runStart = 0;
        int runEnd = 0;
        for (Step step : steps) {
            Object value = step.source() < 0 ? null : row[step.source()];
            int branchByte = step.branchByte();
            if (value instanceof Verbatim verbatim
                    && verbatim.message() == run
                    && (branchByte < 0
                            ? verbatim.offset() == runEnd
                            : verbatim.offset() == runEnd + 1 && run[runEnd] == branchByte)) {
                runEnd = verbatim.offset() + verbatim.length();
                continue;
            }
            if (run != NO_RUN) {
                output.writeRaw(run, runStart, runEnd - runStart);
                run = NO_RUN;
            }
            if (value instanceof Verbatim verbatim) {
                if (branchByte >= 0) {
                    output.writeByte(branchByte);
                }
                run = verbatim.message();
                runStart = verbatim.offset();
                runEnd = runStart + verbatim.length();
            } else {
                writeValue(step, value, output);
            }
        }
        if (run != NO_RUN) {
            output.writeRaw(run, runStart, runEnd - runStart);
        }
    }

    private static void writeValue(Step step, @Nullable Object value, AvroOutput output) {
        try {
            step.writer().write(value, output);
        } catch (BadValueException fault) {
            throw fault.within(step.name());
        }
    }
}
