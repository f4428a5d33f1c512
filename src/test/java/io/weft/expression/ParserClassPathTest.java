package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import java.util.List;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The build leaves out most of Calcite's dependencies. Even syntax that Weft refuses must not reach for one of them. */
class ParserClassPathTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "JSON_VALUE(a, '$.b' RETURNING INTEGER DEFAULT 1 ON ERROR)",
                "JSON_OBJECT('a': JSON_ARRAY(1, JSON_QUERY(a, '$'))) IS JSON",
                "ST_Distance(CAST(a AS GEOMETRY), ST_Point(1, 2))",
                "CAST(a AS INTEGER UNSIGNED) + CAST(b AS VARIANT) + CAST(c AS VARCHAR(3) CHARACTER SET LATIN1)",
                "FLOOR(a TO WEEK) + TIMESTAMPADD(SQL_TSI_DAY, 1, a) + EXTRACT(fortnight FROM a)",
                "_UTF8'a' || N'b' || U&'\\0041' || E'\\n' || X'ab' || 'a' COLLATE \"latin1$en_US$primary\"",
                "UUID '123e4567-e89b-12d3-a456-426655440000'",
                "DECIMAL '1.5' + 1e3 + INTERVAL '1-2' YEAR TO MONTH + TIMESTAMP WITH TIME ZONE '2024-01-01 00:00:00 UTC'",
                "SUM(a) FILTER (WHERE b) OVER (PARTITION BY c ORDER BY d ROWS 1 PRECEDING)",
                "a IN (SELECT b FROM c JOIN d USING (e) GROUP BY ROLLUP (b) ORDER BY 1)",
                "(a, b) OVERLAPS (c, d) OR a SIMILAR TO 'b' ESCAPE '!' OR {fn UCASE(a)} = ?",
                "MAP['a', MULTISET[1]]['a'] + CONVERT(a USING utf8) + f(x -> x + 1) + NEXT VALUE FOR s"
            })
    void theParserHasEveryClassThatItNeeds(String text) {
        SqlParser parser = SqlParser.create(text, SqlParser.config().withConformance(SqlConformanceEnum.LENIENT));
        for (Throwable failure : new Throwable[] {
            catchThrowable(() -> parser.parseExpression().toString()), catchThrowable(() -> Sample.compile(text))
        }) {
            assertThat(failure == null ? List.<Throwable>of() : Throwables.getCausalChain(failure))
                    .noneMatch(LinkageError.class::isInstance);
        }
    }
}
