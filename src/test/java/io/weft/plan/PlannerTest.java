package io.weft.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.expression.FieldUse;
import io.weft.record.Frame;
import io.weft.testing.Plans;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlannerTest {
    private static final String TOPOLOGY = """
            name: job
            input: {name: t, topic: in, types: {n: INT, acct: VARCHAR, note: VARCHAR, big: VARCHAR}}
            references:
              a:
                topic: ref
                types: {id: VARCHAR, name: VARCHAR, state: VARCHAR, since: INT, unused: VARCHAR}
                match: {id: t.acct}
                where: a.state = 'open' AND a.since < t.n
            outputs:
              flat: {topic: flat, fields: {key: "_key[1]", holder: a.name}}
              one: {topic: one, fields: {loud: UPPER(t.note), n: t.n}}
              two: {topic: two, fields: {inner: {shout: upper( T.NOTE )}}}
            """;

    @TempDir
    private Path folder;

    @Test
    void onlyTheFieldsInUseAreDecodedAndStored() {
        Plan plan = Plans.plan(folder, TOPOLOGY);
        assertThat(plan.input().projection().used()).containsExactlyInAnyOrder(0, 1, 2);
        ReferencePlan reference = plan.references().get(0);
        assertThat(reference.stored()).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(reference.projection().used()).containsExactlyInAnyOrder(0, 1, 2, 3);
        assertThat(reference.ownConditions())
                .singleElement()
                .satisfies(own -> assertThat(own.uses()).containsExactly(new FieldUse(reference.slot(), 2)));
    }

    @Test
    void eachOutputGetsTheMapperThatItNeeds() {
        assertThat(Plans.plan(folder, TOPOLOGY).outputs())
                .extracting(OutputPlan::whyAdvanced)
                .containsExactly(null, "'loud' is computed", "'inner' is nested");
    }

    @Test
    void anExpressionThatOutputsShareIsEvaluatedOnce() {
        Plan plan = Plans.plan(folder, TOPOLOGY);
        Object[] row = {1, "A", "first", null};
        Frame frame =
                new Frame(plan.slots()).with(Plan.INPUT_SLOT, row).with(Plan.SHARED_SLOT, new Object[plan.shared()]);
        assertThat(Mapper.of(plan.outputs().get(1)).map(frame)).containsExactly("FIRST", 1);
        row[2] = "changed, which only a second evaluation would see";
        assertThat((Object[]) Mapper.of(plan.outputs().get(2)).map(frame)[0]).containsExactly("FIRST");
    }

    @Test
    void copiedFieldsComeFirstAndAFieldOfTheSameNameTakesTheirPlace() {
        Plan plan = Plans.plan(
                folder,
                TOPOLOGY.replace(
                        "{topic: flat, fields: {",
                        "{topic: flat, copy: [t, a], except: [t.big, a.unused], fields: {Note: a.state, "));
        assertThat(plan.outputs().get(0).type().names())
                .containsExactly("n", "acct", "Note", "id", "name", "state", "since", "key", "holder");
        assertThat(plan.outputs().get(0).fields().get(2).uses())
                .containsExactly(new FieldUse(plan.references().get(0).slot(), 2));
    }
}
