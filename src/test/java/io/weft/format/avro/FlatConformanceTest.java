package io.weft.format.avro;

import static io.weft.format.message.TopicFixtures.POSITION;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.record;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class FlatConformanceTest {
    private static final List<String> SCHEMAS = List.of(
            "'int'",
            "'long'",
            "'float'",
            "'string'",
            decimal(4, 1),
            logical("int", "date"),
            logical("long", "timestamp-millis"),
            "{'type':'enum','name':'E','symbols':['A']}",
            "{'type':'fixed','name':'F','size':2}");
    private static final Map<Type, List<String>> VALUES = Map.of(
            Type.BIGINT, List.of("1", "3000000000"),
            Type.DECIMAL, List.of("1.50", "1.25", "1000"),
            Type.VARCHAR, List.of("A", "7", "2024-01-02", "AAE="),
            Type.VARBINARY, List.of("AAE=", "AA=="),
            Type.DATE, List.of("2024-01-02", "+9999999-01-01", "infinity"),
            Type.TIMESTAMPTZ, List.of("2024-01-02T00:00:00Z", "2024-01-02T00:00:00.000001Z"));

    @Test
    void agreesWithWritingAvroAndReadingItBack() {
        int compared = 0;
        for (String field : SCHEMAS) {
            for (String declared : List.of(field, "['null'," + field + "]")) {
                Schema schema = new Schema.Parser().parse(record("R", "left 'int','default':7", "v " + declared));
                for (Type type : VALUES.keySet()) {
                    compared += compare(schema, type);
                }
            }
        }
        assertThat(compared).isGreaterThan(150);
    }

    private static int compare(Schema schema, Type type) {
        RecordType rows = RecordType.of(new Field("v", type));
        AvroEncoder encoder;
        try {
            encoder = new AvroEncoder(rows, schema, POSITION);
        } catch (ConfigException neverFits) {
            return 0;
        }
        ValueReader reader = Resolution.of(schema, schema, AvroTypes.of(schema));
        FlatConformance flat = FlatConformance.of(rows, schema, POSITION).orElseThrow();
        List<@Nullable Object> values =
                new ArrayList<>(Lists.transform(VALUES.get(type), text -> Texts.parse(text, type)));
        values.add(null);
        for (Object value : values) {
            Object[] row = {value};
            Object expected;
            try {
                expected = AvroInput.readWhole(encoder.encode(row), 0, reader);
            } catch (BadValueException unfit) {
                expected = null;
            }
            assertThat(flat.apply(row)).as("%s into %s", value, schema).isEqualTo(expected);
        }
        return values.size();
    }
}
