package io.weft.expression;

import static java.util.Objects.requireNonNullElse;

import io.weft.record.BadValueException;
import java.util.Arrays;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.validate.SqlConformanceEnum;

/** Runs Calcite's parser, and rewords its errors in terms of the text that the user wrote. */
final class CalciteParser {
    private static final SqlParser.Config CONFIG = SqlParser.config()
            .withUnquotedCasing(Casing.UNCHANGED)
            .withIdentifierMaxLength(Expressions.MOST_CHARACTERS)
            .withConformance(SqlConformanceEnum.LENIENT);

    private CalciteParser() {}

    static SqlNode parse(ExpressionText source) {
        try {
            return SqlParser.create(source.sql(), CONFIG).parseExpression();
        } catch (SqlParseException failure) {
            throw explain(failure, source);
        }
    }

    private static ExpressionException explain(SqlParseException failure, ExpressionText source) {
        if (failure.getCause() instanceof StackOverflowError) {
            return new ExpressionException(
                    0, "The expression has too many operators in a row. Use IN (...), or group them in brackets.");
        }
        String text = source.text();
        String prose = TokenChecks.isProse(text) ? " " + SyntaxHints.meantAsText(text) : "";
        SqlParserPos position = requireNonNullElse(failure.getPos(), SqlParserPos.ZERO);
        Token token = source.tokenAt(position.getLineNum(), position.getColumnNum());
        if (failure.getCause() instanceof ParseException cause && cause.currentToken != null) {
            // The parser looks ahead, so the token that it could not accept is the last of the longest sequence that it
            // tried.
            int ahead = Arrays.stream(cause.expectedTokenSequences)
                    .mapToInt(sequence -> sequence.length)
                    .max()
                    .orElse(1);
            var stop = cause.currentToken;
            for (int i = 0; i < ahead && stop.next != null; i++) {
                stop = stop.next;
            }
            if (stop.image.isEmpty()) {
                return new ExpressionException(
                        text.stripTrailing().length(),
                        "The expression ends too soon." + (prose.isEmpty() ? unfinished(text) : prose));
            }
            token = source.tokenAt(stop.beginLine, stop.beginColumn);
        }
        String hint = SyntaxHints.foreign(token.text())
                .map(found -> " " + found)
                .orElse(prose.isEmpty() ? general(text) : prose);
        return new ExpressionException(
                token.offset(), BadValueException.quote(token.text()) + " was not expected here." + hint);
    }

    private static String unfinished(String text) {
        return text.chars().filter(next -> next == '(').count()
                        > text.chars().filter(next -> next == ')').count()
                ? " A ')' is missing. Inside YAML's {...} or [...], put an expression that has a comma in double quotes."
                : general(text);
    }

    private static String general(String text) {
        return text.matches("(?is).*\\bINTERVAL\\s*'[^']*[a-z].*")
                ? " Write an interval as INTERVAL '1' DAY."
                : " Text goes in 'single quotes', and a name with spaces in \"double quotes\".";
    }
}
