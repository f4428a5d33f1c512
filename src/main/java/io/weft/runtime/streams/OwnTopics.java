package io.weft.runtime.streams;

import io.weft.connector.OutputTarget;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import java.util.ArrayList;
import java.util.List;

/**
 * Names the topics that an application keeps for itself. {@link Application#topic} puts the application's id before
 * each of these roles.
 */
public final class OwnTopics {

    static final String OUTPUT = "output-";
    static final String REJECTS = "rejects";

    private OwnTopics() {}

    static String output(OutputPlan output) {
        return OUTPUT + output.name();
    }

    /** Whether the output's rows go through a topic of the application's own. */
    static boolean carries(OutputPlan output) {
        return OutputTarget.of(output).directTopic().isEmpty();
    }

    /** @param topicId tells the input topic from an earlier one of the same name */
    public static String started(String topicId) {
        return "started-" + topicId;
    }

    /** The roles that a plan with a topic input has on any cluster. */
    public static List<String> roles(Plan plan) {
        List<String> roles = new ArrayList<>(List.of(started("ID")));
        plan.outputs().stream().filter(OwnTopics::carries).forEach(output -> roles.add(output(output)));
        plan.outputs().stream()
                .filter(output -> output.grouping() != null)
                .forEach(output -> roles.add(GroupTopics.role(output)));
        if (plan.topology().rejects().file() != null) {
            roles.add(REJECTS);
        }
        return roles;
    }
}
