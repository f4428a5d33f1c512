package io.weft.format.json;

import static io.weft.format.message.TopicFixtures.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.format.Projection;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonDecoderTest {
    private static final List<Type> TYPES = List.of(
            Type.VARCHAR,
            Type.VARCHAR,
            Type.INT,
            Type.BIGINT,
            Type.DOUBLE,
            Type.REAL,
            Type.DECIMAL,
            new Type.Decimal(6, 2),
            Type.BOOLEAN,
            Type.DATE,
            Type.TIMESTAMP,
            Type.TIMESTAMPTZ,
            new Type.ArrayOf(Type.INT));
    private static final List<String> KEYS = List.of("a", "b", "c", "d", "A", "é", "unused", "\\u0061", "");
    private static final List<String> VALUES = List.of(
            "null",
            "true",
            "false",
            "0",
            "1",
            "-0",
            "-0.0",
            "12",
            "1.50",
            "-7.125",
            "1e3",
            "2E-2",
            "2147483648",
            "999999999999999999",
            "9223372036854775807",
            "'12'",
            "''",
            "'2024-02-29'",
            "'2024-02-29T23:59:58'",
            "'1969-12-31T01:02:03.5Z'",
            "'2023-02-28T00:00:00.123456789Z'",
            "'a longer text, with Zoë in 東京'",
            "'a\\'b\\u00e9\\n'",
            "'\\ud83d'",
            "[]",
            "[1, 2]",
            "{ }",
            "{'x' : [null, {'y':'z'}]}");
    private static final byte[] MARKS = bytes("{}[],:'\\ -+.e0\n\u0001");

    /** Records are sound or have one byte changed. Whatever the direct reading takes, Jackson must read alike. */
    @Property(tries = 200, seed = "20240131")
    void readsUsualRecordsAsJacksonDoes(@ForAll long seed) {
        Random random = new Random(seed);
        RecordType type = new RecordType(Stream.of("a", "b", "c", "d", "é")
                .map(name -> new Field(name, pick(TYPES, random)))
                .toList());
        JsonFields fields = new JsonFields(type, null);
        Projection projection = Projection.of(IntStream.range(0, type.size())
                .filter(field -> random.nextBoolean())
                .boxed()
                .collect(Collectors.toSet()));
        ObjectReader jackson = fields.reader(projection, Hints.NONE);
        JsonDecoder decoder = new JsonDecoder(jackson);
        int usual = 0;
        for (int round = 0; round < 300; round++) {
            String space = random.nextBoolean() ? "" : " ";
            byte[] record = bytes(IntStream.rangeClosed(0, random.nextInt(3))
                    .mapToObj(place -> "'" + pick(KEYS, random) + "':" + space + pick(VALUES, random))
                    .collect(Collectors.joining(space + ",", "{" + space, "}" + space)));
            if (random.nextBoolean()) {
                record[random.nextInt(record.length)] =
                        random.nextBoolean() ? MARKS[random.nextInt(MARKS.length)] : (byte) random.nextInt();
            }
            JsonRow row = decoder.readDirectly(record, 0, record.length);
            if (row != null) {
                usual++;
                assertThat(row.values()).as(new String(record, UTF_8)).isEqualTo(Json.parse(record, jackson));
            }
        }
        assertThat(usual).isPositive();
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
