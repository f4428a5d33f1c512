package io.weft.explain;

import io.weft.database.Bookmark;
import io.weft.database.Outbox;
import io.weft.plan.InputPlan;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Selections;
import io.weft.plan.Source;
import io.weft.plan.Target;
import java.util.ArrayList;
import java.util.List;

/** The statements that a run sends, for {@link PlanText}. */
final class DatabaseText {
    private DatabaseText() {}

    static List<String> statements(InputPlan input) {
        return input.source() instanceof Source.Jdbc source
                ? List.of(Selections.of(input, source).toString())
                : List.of();
    }

    static List<String> statements(ReferencePlan reference) {
        return reference.source() instanceof Source.Jdbc source
                ? List.of(Selections.of(reference, source).toString())
                : List.of();
    }

    static List<String> statements(Plan plan, OutputPlan output) {
        if (!(output.target() instanceof Target.Table table)) {
            return List.of();
        }
        boolean fromTopic = plan.input().source() instanceof Source.Topic;
        List<String> statements = new ArrayList<>(table.rows().statements());
        if (fromTopic) {
            statements.addAll(new Bookmark(table.rows(), "").statements());
        }
        if (fromTopic || table.oldId() != null) {
            statements.addAll(new Outbox(table.rows(), "").statements());
        }
        return statements;
    }
}
