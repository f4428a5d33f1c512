package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The places where SQL engines, Calcite's among them, give a wrong value without a word. */
class ExactnessTest {
    @Test
    void comparesAndCastsInfinityButDoesNotComputeWithIt() {
        String infinity = "CAST('infinity' AS TIMESTAMPTZ)";
        assertThat(Sample.value(infinity + " > DATE '9999-12-31'")).isEqualTo("true");
        assertThat(Sample.value(infinity + " = CAST('infinity' AS DATE)")).isEqualTo("true");
        assertThat(Sample.value("CAST(" + infinity + " AS TIMESTAMP(3))")).isEqualTo("infinity");
        for (String text : List.of("YEAR(%s)", "%s - INTERVAL '1' DAY", "CAST(%s AS TIME)", "CAST(%s AS DATE) - 1")) {
            assertThat(Sample.refusal(text.formatted(infinity), Sample.SCOPE))
                    .as(text)
                    .hasMessageContaining("'infinity' has no date");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            CASE WHEN t.flag THEN 'big' ELSE 'smaller' END || '.'     => big.
            ARRAY['a', 'bbb'][1] || '.'                               => a.
            COALESCE(absent.name, '東京')                             => 東京
            '\\u0041' || E'\\x41\\''                                  => \\u0041A'
            CHAR_LENGTH(t.name)                                       => 3
            SUBSTRING(t.name FROM 2 FOR 1)                            => 😀
            REGEXP_REPLACE(t.name, '', '-', 'g')                      => -a-😀-b-
            t.name LIKE 'a_b'                                         => true
            UNACCENT('한é')                                           => 한e
            t.code = 'ab' AND t.code IN ('ab ') AND t.code <> 'ab.'   => true
            CAST('ab' AS CHAR(3)) || '.'                              => ab.
            CAST(t.name AS VARCHAR(3))                                => a😀b
            CONCAT('EUR', absent.name)                                => EUR
            COALESCE(t.big * t.rate, 0)                               => 1234567902469135690246913569.0234567890
            t.big * t.rate * t.rate * t.rate > t.big                  => true
            1234567890123456789012 + t.two                            => 1234567890123456789014
            t.big / 3.00                                              => 411522630041152263004115226.3
            t.two / 3                                                 => 0.66666666666666666667
            t.free / 3                                                => 0.0000000033333333333333333333
            t.amount / 2                                              => 617.28
            t.seven / t.two                                           => 3.5
            t.lmin / -1                                               => 9223372036854775808
            CAST(t.amount AS DECIMAL(5,1))                            => 1234.6
            CAST(t.amount AS INTEGER)                                 => 1235
            CAST(t.ratio AS INTEGER)                                  => 2
            CAST(t.price AS DECIMAL)                                  => 12.75
            CAST(t.free AS VARCHAR)                                   => 0.00000001
            CAST(t.single AS DOUBLE)                                  => 0.1
            ROUND(t.amount * t.rate, 2)                               => 1234.56
            ROUND(99.95, 1)                                           => 100.0
            POWER(t.amount, 2)                                        => 1524138.3936
            POWER(t.two, -2)                                          => 0.25
            FLOOR(LOG(10, 1000))                                      => 3.0
            LOG(100)                                                  => 2.0
            GREATEST(t.seven, NULL)                                   => 7
            NULLIF(t.two, 2)                                          => NULL
            t.seven != 1 AND t.seven % 2 = 1                          => true
            t.zero <> 0 AND t.seven / t.zero > 1                      => false
            t.zero = 0 OR t.seven / t.zero > 1                        => true
            CASE WHEN t.zero <> 0 AND 1 / t.zero > 1 THEN 1 / t.zero END => NULL
            COALESCE(t.two, 1 / t.zero)                               => 2
            t.timestamp                                               => 2024-03-10T23:30:00.123456
            COALESCE(absent.instant, t.instant) + INTERVAL '1' DAY    => 2024-03-11T23:30:00.123456Z
            t.time - INTERVAL '0.000000001' SECOND                    => 23:59:59.999999998
            t.date + INTERVAL -'1' WEEK + INTERVAL t.two DAY          => 2024-01-26
            CAST(t.timestamp AS VARCHAR)                              => 2024-03-10T23:30:00.123456
            CAST(t.timestamp AS TIMESTAMP(4))                         => 2024-03-10T23:30:00.123500
            CAST(t.timestamp AS TIMESTAMP WITH LOCAL TIME ZONE) = t.instant => true
            t.instant = t.timestamp                                   => true
            EXTRACT(HOUR FROM t.instant) || ' ' || DAY(t.instant)     => 23 10
            FLOOR(t.instant TO DAY)                                   => 2024-03-10T00:00:00Z
            HOUR(TIMEZONE('Asia/Tokyo', t.instant))                   => 8
            TIMEZONE('Asia/Tokyo', '2024-03-10T23:30Z')               => 2024-03-11T08:30:00
            CAST('2024-03-10T23:30:00Z' AS TIMESTAMP)                 => 2024-03-10T23:30:00
            CAST('1996-07-04 00:00:00.000' AS DATE)                   => 1996-07-04
            TO_TIMESTAMP('2024-03-10 +0530', 'YYYY-MM-DD OF')         => 2024-03-09T18:30:00Z
            TRY_CAST(t.name AS DATE)                                  => NULL
            t.items[2].sku                                            => b
            t.items[1].sizes[2]                                       => 2
            COALESCE(t.items[0], t.items[3], absent.items[1]).sku     => NULL
            t.tags['x']                                               => 1
            COALESCE(absent.address, t.address)                       => (Oslo, (59.9))
            CASE WHEN t.flag THEN t.tags END                          => {x=1}
            COALESCE(absent.items, ARRAY[])                           => []
            COALESCE(t.items[1].sizes, ARRAY[0.5])                    => [1.0, 2.0]
            absent.address IS NULL                                    => true
            NULL                                                      => NULL
            NULL + t.two                                              => NULL
            t.cell = '99' AND CAST(t.cell AS VARCHAR) > '1301'        => true
            """)
    void givesTheRightValue(String text, String value) {
        assertThat(Sample.value(text)).as(text).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            t.imax + 1                                   => '2147483648' does not fit type INT
            (t.imax + 1) * t.amount                      => does not fit type INT
            t.lmax + 1                                   => '9223372036854775807' + '1' failed
            t.lmax * t.two                               => overflow
            -t.lmin                                      => does not fit type BIGINT
            ABS(t.imin)                                  => does not fit type INT
            DIV(t.lmin, -1)                              => overflow
            t.seven / t.zero                             => division by zero
            t.amount % t.zero                            => division by zero
            t.ratio / t.zero                             => division by zero
            t.ratio * 1e308 * 10                         => out of range
            SQRT(-t.two)                                 => undefined
            POWER(t.seven, t.imax)                       => POWER
            POWER(t.seven, 5000)                         => more than 1000 digits
            ROUND(t.amount, t.imax)                      => more than 1000 digits
            CAST(t.name AS INT)                          => 'a😀b' is not a value of type INT
            CAST(t.price AS INT)                         => '12.75' does not fit
            CAST(t.name AS VARCHAR(2))                   => longer than 2
            CAST(t.amount AS DECIMAL(5,2))               => does not fit
            CAST(t.bytes AS VARCHAR)                     => not UTF-8
            CAST(t.time AS TIME(3))                      => next day
            TO_DATE('30/0' || t.two || '/2024', 'DD/MM/YYYY') => FEBRUARY 30
            TO_DATE('1/1/' || t.two, 'DD/MM/YYYY')       => could not be parsed
            t.date + t.lmax                              => failed
            t.date + INTERVAL '0.5' DAY                  => does not fit
            LEFT(t.name, t.seven / 2)                    => '3.5' does not fit
            URL_DECODE('%ff' || t.name)                  => not UTF-8
            REPEAT(t.name, t.lmax)                       => longer than 16000000
            LPAD(t.name, t.imax)                         => longer than 16000000
            REPLACE(REPEAT(t.name, 9999), 'a', REPEAT('x', 9999)) => longer than 16000000
            REGEXP_REPLACE(REPEAT(t.name, 9999), 'a', REPEAT('x', 9999), 'g') => longer than 16000000
            SPLIT(REPEAT(t.name, 1000001), 'a')          => more than 1000000 elements
            REGEXP_LIKE('a', '(' || t.name)              => not a regular expression
            """)
    void rejectsTheRecord(String text, String message) {
        Expression expression = Sample.compile(text);
        assertThatThrownBy(() -> expression.evaluate(Sample.FRAME))
                .as(text)
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            t.two + t.two                    => INT
            t.two + t.lmax                   => BIGINT
            t.amount * t.rate                => DECIMAL(28,10)
            ROUND(t.amount * t.rate, 2)      => DECIMAL(21,2)
            t.amount / t.two                 => DECIMAL
            t.single * t.two                 => DOUBLE
            NULL                             => VARCHAR
            CAST(NULL AS DATE)               => DATE
            EXTRACT(DOY FROM t.date)         => INT
            """)
    void hasTheType(String text, String type) {
        assertThat(Sample.compile(text).type()).hasToString(type);
    }

    @Test
    void theZoneAndLocaleOfTheMachineDoNotCount() {
        TimeZone zone = TimeZone.getDefault();
        Locale locale = Locale.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
        Locale.setDefault(Locale.forLanguageTag("tr"));
        try {
            assertThat(Sample.value("upper('i') || to_char(t.instant, ' dd Mon hh24:mi ') || cast(t.instant as date)"))
                    .isEqualTo("I 10 Mar 23:30 2024-03-10");
        } finally {
            TimeZone.setDefault(zone);
            Locale.setDefault(locale);
        }
    }

    @Test
    void patternsThatWouldBacktrackForEverDoNot() {
        assertThat(Sample.value("REGEXP_LIKE(REPEAT('a', 5000) || t.name, '^(a+)+$')"))
                .isEqualTo("false");
        assertThat(Sample.value("REPEAT('a', 5000) || t.name LIKE '%a%a%a%a%a%a%a%a%a%c'"))
                .isEqualTo("false");
        assertThat(Sample.value("REGEXP_LIKE(t.name, '(a?){990}b')")).isEqualTo("true");
    }

    @Test
    void longListsAndChainsWork() {
        assertThat(Sample.value(IntStream.range(0, 5000)
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining(", ", "t.seven IN (", ")"))))
                .isEqualTo("true");
        assertThat(Sample.value("t.two = 1 OR ".repeat(400) + "t.two = 2")).isEqualTo("true");
        assertThat(Sample.value("ABS((".repeat(32) + "t.two" + "))".repeat(32))).isEqualTo("2");
        assertThat(Sample.value("t.two" + " + 1".repeat(240))).isEqualTo("242");
    }

    @Test
    void threadsShareAnExpression() {
        Scope scope = Scope.of(new Scope.Pipe("t", 0, RecordType.of(new Field("n", Type.INT)), List.of()));
        Expression roundTrip = Expressions.compile(
                "UNIX_DATE(TO_DATE(REGEXP_REPLACE(TO_CHAR(DATE_FROM_UNIX_DATE(t.n), 'DD Mon YYYY'), ' |x' || (t.n % 9), '/', 'g'), 'DD/Mon/YYYY'))",
                scope);
        assertThat(IntStream.range(0, 10_000)
                        .parallel()
                        .filter(day -> !roundTrip
                                .evaluate(new Frame(1).with(0, new Object[] {day}))
                                .equals(day)))
                .isEmpty();
    }
}
