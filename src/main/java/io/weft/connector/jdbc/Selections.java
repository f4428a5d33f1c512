package io.weft.connector.jdbc;

import io.weft.expression.Expression;
import io.weft.plan.InputPlan;
import io.weft.plan.Plan;
import io.weft.plan.RecordField;
import io.weft.plan.ReferencePlan;
import java.util.List;
import java.util.stream.Stream;

/** The statements that read the pipes which are in databases. */
public final class Selections {

    private Selections() {}

    /** Rows that stayed in the database would change the others' numbers, so none do if those are in use. */
    public static Selection of(InputPlan input, JdbcSource source) {
        List<Expression> conditions = Stream.ofNullable(input.where())
                .filter(unused -> input.usedRecordFields().stream().noneMatch(RecordField::isPositional))
                .flatMap(where -> where.conjuncts().stream())
                .filter(part -> part.uses().stream().allMatch(use -> use.slot() == Plan.INPUT_SLOT))
                .toList();
        return new Selection(source.rows(), input.projection().used(), conditions, new int[0]);
    }

    public static Selection of(ReferencePlan reference, JdbcSource source) {
        return new Selection(
                source.rows(), reference.projection().used(), reference.ownConditions(), reference.keyFields());
    }
}
