package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.record.BadValueException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFunctionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JSON_VALUE('[1e3]', '$[0]')                                                       | 1e3
            JSON_VALUE('1e3', '$' RETURNING INT)                                              | 1000
            JSON_VALUE('1e999999999', '$' RETURNING DECIMAL(5,2) DEFAULT -1 ON ERROR)         | -1.00
            JSON_VALUE('1.5', '$' RETURNING INT DEFAULT t.seven + 1 ON ERROR)                 | 8
            JSON_VALUE('"abc"', '$' RETURNING VARCHAR(2) NULL ON ERROR)                       | NULL
            JSON_VALUE('"2024-01-31T01:00+01:00"', '$' RETURNING TIMESTAMP WITH TIME ZONE)    | 2024-01-31T00:00:00Z
            JSON_VALUE('{"a": null}', '$.a' ERROR ON EMPTY ERROR ON ERROR)                    | NULL
            JSON_VALUE('{"a.b": {"c-d": true}}', 'LAX $[''a.b''].c-d' RETURNING BOOLEAN)      | true
            JSON_VALUE('"\\ud800"', '$' DEFAULT 'bad' ON ERROR)                               | bad
            JSON_VALUE(absent.name, '$' DEFAULT 'x' ON EMPTY DEFAULT 'y' ON ERROR)            | NULL
            json_value('{"ann": 1}', CONCAT('$.', t.user) default (2) on empty)               | 1
            JSON_QUERY('1', '$')                                                              | NULL
            JSON_QUERY('1', '$' WITH CONDITIONAL ARRAY WRAPPER)                               | [1]
            JSON_QUERY('[1]', '$' WITH CONDITIONAL WRAPPER)                                   | [1]
            JSON_QUERY('[1]', '$' WITH UNCONDITIONAL ARRAY WRAPPER)                           | [[1]]
            JSON_QUERY('{}', 'strict $.a' WITHOUT ARRAY WRAPPER EMPTY OBJECT ON ERROR)        | {}
            JSON_QUERY('{"a": [1, null], "b": 2}', '$' RETURNING MAP<VARCHAR, VARCHAR>)       | {a=[1,null], b=2}
            JSON_QUERY('["x"]', '$' RETURNING ARRAY<INT> EMPTY ARRAY ON ERROR)                | []
            JSON_EXISTS('{}', 'strict $.a' UNKNOWN ON ERROR)                                  | NULL
            JSON_EXISTS('{}', '$.a' TRUE ON ERROR)                                            | false
            JSON_OBJECT(KEY t.user VALUE t.address, 'q': JSON_QUERY('[ 1 ]', '$'))            | {"ann":{"city":"Oslo","geo":{"lat":59.9}},"q":[1]}
            JSON_ARRAY('a"b', t.date, t.bytes, t.free, CAST('NaN' AS DOUBLE))                 | ["a\\"b","2024-01-31","/wA=",0.00000001,"NaN"]
            JSON_OBJECT()                                                                     | {}
            absent.name IS JSON                                                               | NULL
            """)
    void gives(String text, String expected) {
        assertThat(Sample.value(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "abc", "{", "[1,]", "[1] 2", "[1]]", "{a: 1}", "01", "NaN", "\"a\nb\"", "[1}"})
    void isNotJson(String text) {
        assertThat(Sample.value("'" + text + "' IS NOT JSON")).isEqualTo("true");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            JSON_VALUE(t.name, '$.a ? (@ > 1)')                            | cannot be read at '? (@ > 1)'
            JSON_VALUE(t.name, '$..a')                                     | cannot be read at '..a'
            JSON_VALUE(t.name, '$[-1]')                                    | cannot be read at '-1'
            JSON_VALUE(t.address, '$.city')                                | declare it VARCHAR
            JSON_VALUE(t.name, '$' RETURNING ARRAY<INT>)                   | use JSON_QUERY
            JSON_VALUE(t.name, '$' RETURNING)                              | Expected a type
            JSON_VALUE(t.name, '$' RETURNING INT DEFAULT 'x' ON EMPTY)     | not a value of type INT
            JSON_VALUE(t.name, '$' NULL ON EMPTY ERROR ON EMPTY)           | ON EMPTY twice
            JSON_VALUE(t.name)                                             | not expected
            JSON_QUERY(t.name, '$' RETURNING INT)                          | use JSON_VALUE
            JSON_OBJECT('a': 1, 'a': 2)                                    | twice
            JSON_OBJECT(1: 2)                                              | takes text
            JSON_VALEU(t.name, '$')                                        | Did you mean JSON_VALUE
            """)
    void isRefused(String text, String message) {
        assertThat(Sample.refusal(text, Sample.SCOPE)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"REPEAT('[', 94 + t.seven) || REPEAT(']', 101)", "'[' || REPEAT('1,', 1000000 + t.two) || '1]'"})
    void aDocumentPastALimitIsRejectedAndNotTakenForNull(String document) {
        assertThatThrownBy(() -> Sample.value("JSON_VALUE(" + document + ", '$[0]' NULL ON ERROR)"))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining("JSON in a string may have");
    }

    @Test
    void callsThatDifferOnlyInAClauseAreNotTakenForTheSame() {
        assertThat(Stream.of(
                                "JSON_VALUE(t.name, '$')",
                                "JSON_VALUE(t.name, '$' RETURNING INT)",
                                "JSON_VALUE(t.name, '$' DEFAULT 'x' ON EMPTY)",
                                "JSON_VALUE(t.name, '$' DEFAULT 'x' ON ERROR)",
                                "JSON_QUERY(t.name, '$')",
                                "JSON_QUERY(t.name, '$' WITH WRAPPER)",
                                "JSON_EXISTS(t.name, '$')",
                                "JSON_EXISTS(t.name, '$' TRUE ON ERROR)",
                                "JSON_ARRAY(t.name)",
                                "JSON_ARRAY(t.name FORMAT JSON)",
                                "JSON_ARRAY(t.name NULL ON NULL)")
                        .map(text -> Sample.compile(text).identity()))
                .doesNotHaveDuplicates();
    }
}
