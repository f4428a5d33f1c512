package io.weft.cli.explain;

import io.weft.connector.jdbc.Bookmark;
import io.weft.connector.jdbc.Draft;
import io.weft.connector.jdbc.Outbox;
import io.weft.connector.jdbc.Preliminaries;
import io.weft.connector.jdbc.Selection;
import io.weft.connector.jdbc.TableName;
import io.weft.plan.Grouping;
import io.weft.plan.InputPlan;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Selections;
import io.weft.plan.Source;
import io.weft.plan.Target;
import io.weft.topology.GroupSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** The lines of a block that give the statements of a run. */
final class DatabaseText {
    private DatabaseText() {}

    static void describe(InputPlan input, BiConsumer<String, String> line) {
        if (input.source() instanceof Source.Jdbc source) {
            describe(Selections.of(input, source), line);
        }
    }

    static void describe(ReferencePlan reference, BiConsumer<String, String> line) {
        if (reference.source() instanceof Source.Jdbc source) {
            describe(Selections.of(reference, source), line);
        }
    }

    static void describe(Plan plan, OutputPlan output, BiConsumer<String, String> line) {
        if (!(output.target() instanceof Target.Table table)) {
            return;
        }
        boolean fromTopic = plan.input().source() instanceof Source.Topic;
        List<String> statements = new ArrayList<>(
                fromTopic ? table.rows().statements() : new Draft(table.rows(), plan.name()).statements());
        if (fromTopic) {
            statements.addAll(new Bookmark(table.rows(), "").statements());
        }
        if (fromTopic || table.oldId() != null) {
            statements.addAll(new Outbox(table.rows(), "").statements());
        }
        Grouping grouping = output.grouping();
        List<TableName> staging = grouping != null && grouping.spec().stage() instanceof GroupSpec.InTable stage
                ? List.of(stage.name())
                : List.of();
        write(statements, Preliminaries.of(table.rows(), staging, fromTopic), line);
    }

    private static void describe(Selection selection, BiConsumer<String, String> line) {
        write(List.of(selection.toString()), Preliminaries.of(selection.source()), line);
    }

    private static void write(List<String> statements, List<String> preliminaries, BiConsumer<String, String> line) {
        statements.forEach(sql -> line.accept("sql", sql));
        preliminaries.forEach(sql -> line.accept("set-up sql", sql));
    }
}
