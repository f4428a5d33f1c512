package io.weft.expression.function;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One overload of a function. {@code signature} lists its parameters for error messages. */
record Overload(String signature, Resolver resolver) {
    interface Resolver {
        /** Null if this overload does not take these arguments. */
        @Nullable
        Routine resolve(List<Argument> arguments);
    }
}
