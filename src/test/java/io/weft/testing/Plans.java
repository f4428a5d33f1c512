package io.weft.testing;

import io.weft.connector.ConnectorCatalog;
import io.weft.plan.Plan;
import io.weft.plan.Planner;
import io.weft.runtime.Connectors;
import io.weft.support.Problems;
import io.weft.topology.Overrides;
import io.weft.topology.Topology;
import java.nio.file.Path;

/** Plans topologies that are written in a test. */
public final class Plans {
    private Plans() {}

    public static Topology read(Path folder, String topology, Problems problems) {
        return Connectors.readTopology(new Job(folder).topology(topology).path("job.yaml"), Overrides.NONE, problems);
    }

    public static Plan plan(Path folder, String topology) {
        Problems problems = new Problems();
        return Planner.plan(read(folder, topology, problems), ConnectorCatalog.withoutRegistry(), problems);
    }
}
