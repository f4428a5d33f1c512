package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.format.Projection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The input, with only the fields in use.
 *
 * @param recordFields the fields of {@code _record}, in their order
 * @param usedRecordFields those of them that something reads
 */
public record InputPlan(
        String name,
        Source source,
        Projection projection,
        @Nullable Expression where,
        List<RecordField> recordFields,
        Set<RecordField> usedRecordFields) {
    public boolean hasChangeEvents() {
        return recordFields.contains(RecordField.OP);
    }
}
