package io.weft.connector;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.LongMath;
import io.weft.cli.explain.PlanText;
import io.weft.connector.file.FileConnector;
import io.weft.format.Declaration;
import io.weft.plan.Catalog;
import io.weft.plan.Plan;
import io.weft.plan.Planner;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.runtime.Run;
import io.weft.runtime.RunEnvironment;
import io.weft.runtime.RunOptions;
import io.weft.runtime.StateDirectory;
import io.weft.support.Problems;
import io.weft.support.Retrier;
import io.weft.support.progress.Progress;
import io.weft.testing.Job;
import io.weft.topology.EndpointKind;
import io.weft.topology.EndpointSection;
import io.weft.topology.Overrides;
import io.weft.topology.Topology;
import io.weft.topology.TopologyReader;
import io.weft.topology.yaml.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kind of reference that Weft does not have, written against the connector interfaces alone and run by the real runtime. */
class NewConnectorTest {
    /** {@code powers: 2} is a reference with a row for every number: the number and its square. */
    private record Powers(int exponent, Declaration declaration) implements ConnectorEndpoint {
        @Override
        public Source source(Supplier<List<Catalog.MatchedField>> matched, ConnectorCatalog catalog) {
            return new PowersSource(exponent);
        }
    }

    private record PowersSource(int exponent) implements ReferenceSource {
        @Override
        public RecordType type() {
            return new RecordType(List.of(new Field("base", Type.BIGINT), new Field("power", Type.BIGINT)));
        }

        @Override
        public Updates updates() {
            return Updates.QUERIED;
        }

        @Override
        public OpenReference open(ReferencePlan reference, ReferenceContext context) {
            Reference rows = (requests, budget) -> requests.stream()
                    .map(request -> row((Long) request.key().values().get(0)))
                    .toList();
            return () -> rows;
        }

        private LookupResult row(long base) {
            return new LookupResult.Rows(List.<Object[]>of(new Object[] {base, LongMath.pow(base, exponent)}));
        }
    }

    private static final class PowersConnector implements EndpointKind {
        @Override
        public String key() {
            return "powers";
        }

        @Override
        public Optional<Powers> read(EndpointSection section) {
            return section.keys()
                    .value(key(), Setting.whole(1, 9))
                    .map(exponent -> new Powers(exponent, section.declaration()));
        }
    }

    @Test
    void aNewKindOfReferenceNeedsOnlyItsOwnClassesAndItsRegistration(@TempDir Path folder) throws IOException {
        Job job = new Job(folder).write("in.csv", "n\n2\n5\n").topology("""
                name: cubes
                input: {name: t, file: in.csv, types: {n: BIGINT}}
                references:
                  cube: {powers: 3, match: {base: t.n}}
                outputs:
                  out: {file: out.csv, fields: {n: t.n, cube: cube.power}}
                """);
        Problems problems = new Problems();
        Topology topology = TopologyReader.read(
                job.path("job.yaml"), Overrides.NONE, List.of(new FileConnector(), new PowersConnector()), problems);
        Plan plan = Planner.plan(topology, ConnectorCatalog.withoutRegistry(), problems);
        RunEnvironment environment = new RunEnvironment(null, new StateDirectory(job.path("state")));

        new Run(plan, new RunOptions(environment, false, false, false, null), Retrier.endless(), Progress.silent())
                .execute();

        assertThat(job.lines("out.csv")).containsExactly("n,cube", "2,8", "5,125");
        assertThat(PlanText.of(plan, environment)).contains("fetched     power BIGINT");
    }
}
