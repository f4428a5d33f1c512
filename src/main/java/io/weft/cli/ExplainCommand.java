package io.weft.cli;

import io.weft.cli.explain.PlanDrawing;
import io.weft.cli.explain.PlanText;
import io.weft.plan.Plan;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "Shows what a run would do: keys, fields kept and skipped, mappers, topics and stores.")
final class ExplainCommand extends Subcommand {
    @Mixin
    private TopologyOptions topologyOptions;

    @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default), or mermaid for a drawing.")
    private Style style = Style.TEXT;

    @Mixin
    private EnvironmentOptions environmentOptions;

    private enum Style {
        TEXT,
        MERMAID
    }

    @Override
    public Integer call() {
        Plan plan = topologyOptions.plan(session(), retrier());
        session()
                .out()
                .print(
                        style == Style.TEXT
                                ? PlanText.of(
                                        plan,
                                        environmentOptions.environment(
                                                session(), plan.topology().kafka()))
                                : PlanDrawing.of(plan));
        return ExitCode.DONE;
    }
}
