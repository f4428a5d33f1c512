package io.weft.merge;

import io.weft.connector.jdbc.TableRows;
import io.weft.connector.xref.Ids;
import io.weft.expression.Expression;
import io.weft.plan.OutputPlan;
import io.weft.plan.Target;
import io.weft.record.Field;
import io.weft.record.Frame;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a table output does that others do not: it deletes by its upsert key, and may carry an old id along. */
record TableMapping(OutputPlan output, Target.Table table, TableRows rows) {
    static @Nullable TableMapping of(OutputPlan output) {
        return output.target() instanceof Target.Table table
                ? new TableMapping(output, table, new TableRows(output.type()))
                : null;
    }

    /** The expressions of the upsert key. */
    Stream<Expression> key() {
        return table.rows().keys().stream().map(output.fields()::get);
    }

    /** The message that deletes the frame's row, or null if all of its upsert key is null. No other field is evaluated. */
    byte @Nullable [] encodeDelete(InputRecord record, Frame frame) {
        Object[] row = new Object[output.type().size()];
        table.rows()
                .keys()
                .forEach(field -> row[field] = output.fields().get(field).evaluate(frame));
        return Stream.of(row).allMatch(Objects::isNull) ? null : rows.encode(row, true, record, null);
    }

    byte[] encode(RecordState state, Frame frame, Object[] row) {
        if (output.grouping() != null) {
            return rows.encode(row);
        }
        String oldId = null;
        if (table.oldId() != null && !state.delete) {
            oldId = Ids.spell(
                    Ids.checked(Ids.OLD, table.oldId().evaluate(frame)),
                    table.oldId().trait() == Field.Trait.PADDED);
        }
        return rows.encode(row, false, state.record, oldId);
    }
}
