package io.weft.expression;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles expressions. */
public final class Expressions {
    private static final Pattern PATH = Pattern.compile("\\s*(\\w+)\\.(\\w+)\\s*");

    private Expressions() {}

    /**
     * Compiles the text. A plain {@code pipe.field} comes back as a {@link FieldRead}.
     *
     * @throws ExpressionException if the text is wrong
     */
    public static Expression compile(String text, Scope scope) {
        Matcher path = PATH.matcher(text);
        if (!path.matches()) {
            throw new ExpressionException(0, "Write pipe.field.");
        }
        Scope.Pipe pipe = scope.pipe(path.group(1))
                .orElseThrow(() -> new ExpressionException(0, "There is no pipe '" + path.group(1) + "'."));
        int index = pipe.type().indexOf(path.group(2));
        if (index < 0) {
            throw new ExpressionException(path.start(2), "There is no field '" + path.group(2) + "'.");
        }
        return new FieldRead(pipe.slot(), index, pipe.type().field(index));
    }
}
