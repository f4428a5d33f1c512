package io.weft.format;

import static io.weft.format.message.TopicFixtures.show;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.message.TopicFixtures;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConformanceTest {
    private static final RecordType TARGET = RecordType.of(
            new Field("sum", new Type.Decimal(4, 2)),
            new Field("absent", Type.DATE),
            new Field("lines", new Type.ArrayOf(RecordType.of(new Field("n", Type.INT)))));

    @Test
    void convertsByNameExactlyOrNotAtAll() {
        Conformance conformance = Conformance.of(
                RecordType.of(
                        new Field("LINES", new Type.ArrayOf(RecordType.of(new Field("n", Type.VARCHAR)))),
                        new Field("sum", Type.DOUBLE)),
                TARGET,
                TopicFixtures.POSITION);
        assertThat(show(conformance.apply(new Object[] {List.<Object[]>of(new Object[] {"7"}), 0.1}), TARGET))
                .isEqualTo("{'sum':0.10,'absent':null,'lines':[{'n':7}]}");
        assertThatThrownBy(() -> conformance.apply(new Object[] {null, 0.125}))
                .isInstanceOf(BadValueException.class)
                .hasMessageStartingWith("sum: ");
    }

    @Test
    void refusesWhatCanNeverFit() {
        assertThatThrownBy(() -> Conformance.of(
                        RecordType.of(new Field("sum", Type.DATE), new Field("lines", Type.INT)),
                        TARGET,
                        TopicFixtures.POSITION))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("'sum' is DATE", "'lines' is INT");
        assertThatThrownBy(
                        () -> Conformance.of(RecordType.of(new Field("sun", Type.INT)), TARGET, TopicFixtures.POSITION))
                .hasMessageContaining("Did you mean 'sum'");
    }
}
