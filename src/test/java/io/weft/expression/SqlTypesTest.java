package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.record.Field;
import io.weft.record.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTypesTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            integer                                => INT
            TinyInt                                => INT
            bigint                                 => BIGINT
            real                                   => REAL
            float                                  => DOUBLE
            double precision                       => DOUBLE
            numeric                                => DECIMAL
            numeric(5)                             => DECIMAL(5,0)
            DECIMAL( 10 , 2 )                      => DECIMAL(10,2)
            character varying(9)                   => VARCHAR
            uuid                                   => VARCHAR
            bytes                                  => VARBINARY
            time(3)                                => TIME
            timestamp(6) without time zone         => TIMESTAMP
            timestamp(6) with time zone            => TIMESTAMPTZ
            TIMESTAMP WITH LOCAL TIME ZONE         => TIMESTAMPTZ
            int array array                        => ARRAY<ARRAY<INT>>
            text[]                                 => ARRAY<VARCHAR>
            map<string,array<boolean>>             => MAP<VARCHAR, ARRAY<BOOLEAN>>
            row(date date, b row(c char(2)))       => ROW(date DATE, b ROW(c CHAR))
            """)
    void readsUsualSpellingsAndItsOwn(String written, String spelled) {
        Type type = SqlTypes.field("x", written).type();
        assertThat(type).hasToString(spelled);
        assertThat(SqlTypes.field("x", spelled).type()).isEqualTo(type);
    }

    @Test
    void onlyCharIsPadded() {
        assertThat(SqlTypes.field("x", "char(3)")).isEqualTo(new Field("x", Type.VARCHAR, Field.Trait.PADDED));
        assertThat(SqlTypes.field("x", "varchar(3)")).isEqualTo(new Field("x", Type.VARCHAR));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            decimel             => 0  => Did you mean 'DECIMAL'?
            DECIMAL(10          => 10 => "DECIMAL(10,2)"
            DECIMAL(2,3)        => 10 => from 0 to 2
            MAP<INT, INT>       => 4  => keys of a map are text
            ROW(a INT, a INT)   => 11 => twice
            INT NOT NULL        => 4  => the end of the type
            ``                  => 0  => Expected a type
            """)
    void refusesWithTheFix(String written, int offset, String message) {
        assertThatThrownBy(() -> SqlTypes.field("x", written))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ExpressionException.class,
                        refusal -> assertThat(refusal.offset()).isEqualTo(offset));
    }

    @Test
    void refusesEndlessNesting() {
        assertThatThrownBy(() -> SqlTypes.field("x", "ARRAY<".repeat(10_000))).hasMessageContaining("64 deep");
    }
}
