package io.weft.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValuesTest {
    @Test
    void convertsWhatFitsExactly() {
        assertThat(Values.convert(7L, Type.INT)).isEqualTo(7);
        assertThat(Values.convert(7, new Type.Decimal(3, 2))).isEqualTo(new BigDecimal("7.00"));
        assertThat(Values.convert(0.1f, Type.DOUBLE)).isEqualTo(0.1);
        assertThat(Values.convert(2e23, Type.DECIMAL)).isEqualTo(new BigDecimal("200000000000000000000000"));
        assertThat(Values.convert(LocalDate.EPOCH, Type.TIMESTAMPTZ)).isEqualTo(Instant.EPOCH);
    }

    static Stream<Object[]> misfits() {
        return Stream.of(
                new Object[] {1L << 31, Type.INT},
                new Object[] {0.5, Type.BIGINT},
                new Object[] {(1L << 53) + 1, Type.DOUBLE},
                new Object[] {1e300, Type.REAL},
                new Object[] {Double.NaN, Type.DECIMAL},
                new Object[] {10, new Type.Decimal(3, 2)},
                new Object[] {new BigDecimal("1e999999999"), new Type.Decimal(3, 2)},
                new Object[] {Instant.ofEpochSecond(1), Type.DATE},
                new Object[] {Instant.MAX, Type.TIMESTAMP},
                new Object[] {true, Type.INT},
                new Object[] {List.of(), Type.VARCHAR});
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void refusesWhatDoesNot(Object value, Type type) {
        assertThatThrownBy(() -> Values.convert(value, type))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining("does not fit type " + type);
    }

    @Test
    void ordersByValue() {
        assertThat(Values.compare("ｱ", "😀")).isNegative();
        assertThat(Values.compare("a", "ab")).isNegative();
        assertThat(Values.compare(new byte[] {1}, new byte[] {-1})).isNegative();
        assertThat(Values.compare(new BigDecimal("1.0"), new BigDecimal("1.00")))
                .isZero();
        assertThat(Values.compare(-0.0, 0.0)).isZero();
        assertThat(Values.compare(Double.NaN, Double.POSITIVE_INFINITY)).isPositive();
    }
}
