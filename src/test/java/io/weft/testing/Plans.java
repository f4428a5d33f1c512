package io.weft.testing;

import io.weft.plan.FormatCatalog;
import io.weft.plan.Plan;
import io.weft.plan.Planner;
import io.weft.support.Problems;
import io.weft.support.Retrier;
import io.weft.topology.Overrides;
import io.weft.topology.Topology;
import io.weft.topology.TopologyReader;
import java.nio.file.Path;

/** Plans topologies that are written in a test. */
public final class Plans {
    private Plans() {}

    public static Topology read(Path folder, String topology, Problems problems) {
        return TopologyReader.read(new Job(folder).topology(topology).path("job.yaml"), Overrides.NONE, problems);
    }

    public static Plan plan(Path folder, String topology) {
        Problems problems = new Problems();
        return Planner.plan(read(folder, topology, problems), new FormatCatalog(null, Retrier.endless()), problems);
    }
}
