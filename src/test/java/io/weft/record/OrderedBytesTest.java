package io.weft.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class OrderedBytesTest {
    static Stream<Arguments> values() {
        return Stream.of(
                Arguments.of(Type.BOOLEAN, "false|true"),
                Arguments.of(Type.INT, "-2147483648|-1|0|255|256|2147483647"),
                Arguments.of(Type.BIGINT, "-9223372036854775808|-1|0|9223372036854775807"),
                Arguments.of(Type.REAL, "-1e30|-0.1|0|0.1|3"),
                Arguments.of(Type.DOUBLE, "-Infinity|-1e300|-4.9e-324|-0.0|0|4.9e-324|1|Infinity|NaN"),
                Arguments.of(Type.DECIMAL, "-100|-10.5|-10.05|-10|-0.1|-0.01|0|0.00|0.001|0.1|1|1.0|1.01|9|10|1e40"),
                Arguments.of(new Type.Decimal(5, 2), "-999.99|-1|0|0.01|100"),
                Arguments.of(Type.VARCHAR, "|\0|\0\0|\0\1|\1|A|a|a\0|a |ab|é|\uFFFD|😀"),
                Arguments.of(Type.DATE, "1066-10-14|1970-01-01|2026-02-28"),
                Arguments.of(Type.TIME, "00:00:00|00:00:00.000000001|23:59:59"),
                Arguments.of(Type.TIMESTAMP, "1969-12-31T23:59:59.5|1970-01-01T00:00:00|1970-01-01T00:00:00.000000001"),
                Arguments.of(Type.TIMESTAMPTZ, "1900-01-01T00:00:00Z|2026-01-01T01:00:00+01:00|2026-01-01T00:00:00Z"));
    }

    @ParameterizedTest
    @MethodSource("values")
    void bytesCompareAsTheirValuesWhateverFollowsAndAreReadBack(Type type, String spelled) {
        List<Object> values = Splitter.on('|')
                .splitToStream(spelled)
                .map(text -> Texts.parse(text, type))
                .toList();
        for (Object left : values) {
            assertThat(Values.compare(OrderedBytes.read(new ByteSource(bytes(left, false, 0)), type), left))
                    .isZero();
            assertThat(Arrays.compareUnsigned(bytes(left, true, 0), bytes(null, true, 0)))
                    .isNegative();
            for (Object right : values) {
                int order = Integer.signum(Values.compare(left, right));
                for (boolean descending : List.of(false, true)) {
                    assertThat(Integer.signum(
                                    Arrays.compareUnsigned(bytes(left, descending, 0xFF), bytes(right, descending, 0))))
                            .as("%s against %s", left, right)
                            .isEqualTo(order == 0 ? 1 : descending ? -order : order);
                }
                assertThat(Arrays.equals(bytes(left, false, 0), bytes(right, false, 0)))
                        .isEqualTo(order == 0);
            }
        }
    }

    private static byte[] bytes(Object value, boolean descending, int following) {
        ByteSink sink = new ByteSink();
        OrderedBytes.write(value, descending, false, sink);
        return sink.put(following).toArray();
    }
}
