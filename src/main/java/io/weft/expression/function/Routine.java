package io.weft.expression.function;

import io.weft.record.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operator or function, resolved for one call.
 *
 * @param parameters the types that the arguments must be converted to first
 * @param strict whether a null argument makes the result null, in which case the body never sees one
 */
public record Routine(List<Type> parameters, Type result, boolean strict, Body body) {
    /** Must be safe to call from many threads at once. */
    public interface Body {
        @Nullable
        Object apply(Object[] values);
    }
}
