package io.weft.expression;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.expression.aggregate.Aggregators;
import io.weft.expression.function.Functions;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds docs/expressions.md true and complete. */
class ReferencePageTest {
    private static final Pattern EXAMPLE =
            Pattern.compile("(?m)^\\| `([^`]+)` \\| (?:`([^`]*)`|(refused|rejects)) \\|");
    private static final Scope PIPES = Scope.of(
            new Scope.Pipe(
                    "order",
                    0,
                    RecordType.of(
                            new Field("id", Type.INT),
                            new Field("date", Type.DATE),
                            SqlTypes.field("ship to", "ROW(city VARCHAR)"),
                            SqlTypes.field("tags", "VARCHAR ARRAY"),
                            new Field("note", Type.VARCHAR, Field.Trait.UNDECLARED)),
                    List.of()),
            new Scope.Pipe(
                    "line",
                    1,
                    RecordType.of(
                            new Field("sku", Type.VARCHAR),
                            new Field("qty", Type.INT),
                            SqlTypes.field("price", "DECIMAL(10,2)")),
                    List.of(1)),
            new Scope.Pipe("account", 2, RecordType.of(new Field("name", Type.VARCHAR)), List.of()));
    private static final Scope SCOPE = PIPES.withKeys(List.of(Expressions.compile("order.id", PIPES)));
    private static final Frame FRAME = new Frame(3)
            .with(0, new Object[] {7, LocalDate.of(2024, 1, 31), new Object[] {"Oslo"}, List.of("gift", "rush"), "12"})
            .withGroup(
                    1,
                    List.of(
                            new Frame(3).with(1, new Object[] {"b", 2, new BigDecimal("1.50")}),
                            new Frame(3).with(1, new Object[] {"a", 5, new BigDecimal("0.20")})));

    static Stream<Arguments> examples() throws IOException {
        return EXAMPLE.matcher(Files.readString(Path.of("docs/expressions.md")))
                .results()
                .map(row ->
                        Arguments.of(row.group(1).replace("\\|", "|"), requireNonNullElse(row.group(2), row.group(3))));
    }

    @ParameterizedTest
    @MethodSource("examples")
    void exampleGivesWhatThePageSays(String text, String expected) {
        String outcome;
        try {
            outcome = Sample.value(Expressions.compile(text, SCOPE), FRAME);
        } catch (ExpressionException refusal) {
            outcome = expected.equals("refused") ? expected : refusal.getMessage();
        } catch (BadValueException failure) {
            outcome = "rejects";
        }
        assertThat(outcome).as(text).isEqualTo(expected);
    }

    @Test
    void everyFunctionAndOperatorHasAnExample() throws IOException {
        String examples = examples().map(row -> (String) row.get()[0]).collect(Collectors.joining("\n"));
        List<String> names = Stream.of(Functions.names(), Calls.LAZY, Aggregators.NAMES, JsonCalls.NAMES)
                .flatMap(Set::stream)
                .toList();
        assertThat(names)
                .doesNotHaveDuplicates()
                .filteredOn(name -> name.matches("\\w+"))
                .hasSizeGreaterThanOrEqualTo(120);
        assertThat(names)
                .allMatch(name -> name.matches("[\\w ]+")
                        ? Pattern.compile("\\b" + name + "\\b")
                                .matcher(examples)
                                .find()
                        : examples.contains(name.replace("[]", "[1]")));
    }
}
