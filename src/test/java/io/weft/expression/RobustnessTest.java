package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.expression.function.Functions;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever is written and whatever comes: a value of the declared type, a refusal or a reject, and nothing else. */
class RobustnessTest {
    private static final Scope SCOPE = Scope.of(new Scope.Pipe("t", 0, RandomRows.TYPE, List.of()));
    private static final List<Frame> FRAMES =
            RandomRows.of(1, 20).stream().map(row -> new Frame(1).with(0, row)).toList();
    private static final int EFFORT = Integer.getInteger("weft.effort", 1);

    private final Random random = new Random(7);

    @Test
    void everyFunctionOnAnyArguments() {
        List<Expression> choices = Stream.concat(
                        RandomRows.TYPE.names().stream().map(name -> "t." + name),
                        Stream.of(
                                "NULL",
                                "'day'",
                                "'hex'",
                                "'YYYY'",
                                "''",
                                "2",
                                "ARRAY[]",
                                "MAP['a', t.d]",
                                "ROW(t.s)",
                                "CAST(t.ts AS TIME)",
                                "CAST(t.n AS REAL)",
                                "MAKE_DATE(999999999, 12, 31)"))
                .map(text -> Expressions.compile(text, SCOPE))
                .toList();
        int compiled = 0;
        for (String name : Functions.names()) {
            for (int attempt = 0; attempt < 150 * EFFORT; attempt++) {
                int count = random.nextInt(5);
                List<Operand> operands = random.ints(count, 0, choices.size())
                        .mapToObj(index -> new Operand(choices.get(index), 0))
                        .toList();
                compiled += check(
                        name + operands.stream().map(Operand::type).toList(), () -> Calls.call(name, operands, 0), 0);
            }
        }
        assertThat(compiled).isGreaterThan(1000);
    }

    @Test
    void theReferenceExamplesWithSlipsOfTheHand() throws IOException {
        List<List<Token>> examples = ReferencePageTest.examples()
                .map(row -> Token.split(((String) row.get()[0]).replaceAll("(order|line)\\.\\w+", "t.n")))
                .toList();
        List<Token> all = examples.stream().flatMap(List::stream).toList();
        int compiled = 0;
        for (int attempt = 0; attempt < 1000 * EFFORT; attempt++) {
            List<Token> tokens = new ArrayList<>(examples.get(random.nextInt(examples.size())));
            int place = random.nextInt(tokens.size());
            if (random.nextBoolean()) {
                tokens.remove(place);
            }
            if (random.nextInt(3) > 0) {
                tokens.add(place, all.get(random.nextInt(all.size())));
            }
            String text = tokens.stream().map(Token::text).collect(Collectors.joining(" "));
            compiled += check(text, () -> Expressions.compile(text, SCOPE), text.length());
        }
        assertThat(compiled).isGreaterThan(100);
    }

    private static int check(String what, Supplier<Expression> compiler, int length) {
        try {
            Expression expression = compiler.get();
            FRAMES.forEach(frame -> evaluate(expression, frame));
            return 1;
        } catch (ExpressionException refusal) {
            assertThat(refusal.offset()).as(what).isBetween(0, length);
            return 0;
        } catch (RuntimeException | AssertionError other) {
            throw new AssertionError(what + ": " + other, other);
        }
    }

    private static void evaluate(Expression expression, Frame frame) {
        Object value;
        try {
            value = expression.evaluate(frame);
        } catch (BadValueException reject) {
            assertThat(reject.getMessage()).isNotBlank();
            return;
        }
        Sample.show(value, expression.type());
    }
}
