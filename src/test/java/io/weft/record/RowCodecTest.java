package io.weft.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowCodecTest {
    @Test
    void everyKindOfValueComesBackExactly() {
        RecordType inner = RecordType.of(new Field("a", Type.INT), new Field("b", Type.VARCHAR));
        List<Type> types = List.of(
                Type.BOOLEAN,
                Type.INT,
                Type.BIGINT,
                Type.REAL,
                Type.DOUBLE,
                Type.DECIMAL,
                Type.VARCHAR,
                Type.VARBINARY,
                Type.DATE,
                Type.TIME,
                Type.TIMESTAMP,
                Type.TIMESTAMPTZ,
                new Type.ArrayOf(Type.INT),
                new Type.MapOf(Type.VARCHAR),
                inner,
                Type.INT);
        Object[] row = {
            true,
            Integer.MIN_VALUE,
            Long.MAX_VALUE,
            -0.0f,
            Double.NaN,
            new BigDecimal("-123456789012345678901234567890.100"),
            "東京 😀",
            new byte[] {0, -1},
            LocalDate.of(1, 1, 1),
            LocalTime.MAX,
            LocalDateTime.of(1969, 12, 31, 23, 59, 59, 1),
            Instant.parse("9999-12-31T23:59:59.999999999Z"),
            Arrays.asList(1, null),
            Collections.singletonMap("k", null),
            new Object[] {null, ""},
            null
        };
        RowCodec codec = new RowCodec(
                new RecordType(types.stream().map(type -> new Field("f", type)).toList()));
        assertThat(Arrays.deepToString(codec.read(new ByteSource(codec.encode(row)))))
                .isEqualTo(Arrays.deepToString(row));
    }

    @Test
    void onlyTheChosenFieldsAreKept() {
        RowCodec codec = new RowCodec(
                RecordType.of(new Field("skipped", Type.VARCHAR), new Field("kept", Type.INT)), List.of(1));
        byte[] bytes = codec.encode(new Object[] {"a long text", -2});
        assertThat(bytes).containsExactly(1, 3);
        assertThat(codec.read(new ByteSource(bytes))).containsExactly(null, -2);
    }
}
