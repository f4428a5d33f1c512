package io.weft.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.expression.SqlTypes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextsTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            ' 42 '                          => INT          => 42
            +7.0                            => BIGINT       => 7
            1.5                             => DECIMAL(4,2) => 1.50
            1e-8                            => DECIMAL      => 0.00000001
            1E3                             => DECIMAL      => 1000
            -0.0                            => DOUBLE       => -0.0
            2e23                            => DOUBLE       => 2.0E23
            -Infinity                       => DOUBLE       => -Infinity
            0.1                             => REAL         => 0.1
            Yes                             => BOOLEAN      => true
            ' 007 '                         => VARCHAR      => ' 007 '
            /wA=                            => VARBINARY    => /wA=
            10:20                           => TIME         => 10:20:00
            1996-07-04 00:00:00.000         => DATE         => 1996-07-04
            +10000-01-01                    => DATE         => +10000-01-01
            -0044-03-15 12:00               => TIMESTAMP    => -0044-03-15T12:00:00
            2024-03-10                      => TIMESTAMP    => 2024-03-10T00:00:00
            2024-03-10 23:30:00.123456789   => TIMESTAMP    => 2024-03-10T23:30:00.123456789
            2024-03-10 23:30:00+01          => TIMESTAMPTZ  => 2024-03-10T22:30:00Z
            2024-03-10T23:30:00 -0530       => TIMESTAMPTZ  => 2024-03-11T05:00:00Z
            2024-03-10t23:30z               => TIMESTAMPTZ  => 2024-03-10T23:30:00Z
            """)
    void readsUsualSpellingsAndItsOwn(String text, String sqlType, String standard) {
        Type type = SqlTypes.field("x", sqlType).type();
        Object value = Texts.parse(text, type);
        assertThat(Texts.format(value)).isEqualTo(standard);
        assertThat(Texts.parse(standard, type)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            ''                  => INT
            1.5                 => INT
            2147483648          => INT
            ١٢                  => INT
            1,000               => DECIMAL
            1e999999999         => DECIMAL
            1.005               => DECIMAL(4,2)
            1e39                => REAL
            1e309               => DOUBLE
            1d                  => DOUBLE
            0x1p3               => DOUBLE
            maybe               => BOOLEAN
            2024-02-30          => DATE
            2024-02-03 00:00:01 => DATE
            03/02/2024          => TIMESTAMP
            ''                  => TIMESTAMP
            24:00               => TIME
            """)
    void refusesWhatWouldNeedAGuess(String text, String sqlType) {
        assertThatThrownBy(() -> Texts.parse(text, SqlTypes.field("x", sqlType).type()))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining(sqlType);
    }
}
