package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.topology.FieldSpec;
import io.weft.topology.OutputSpec;
import io.weft.topology.yaml.Node;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Plans the {@code headers} of a topic output. */
final class OutputHeaders {
    private OutputHeaders() {}

    /** @param compile gives nothing once it has reported a mistake */
    static Map<String, Expression> plan(
            OutputSpec spec, Function<Node.Scalar, Optional<Expression>> compile, Compiler compiler) {
        Map<String, Expression> headers = new LinkedHashMap<>();
        for (FieldSpec.Value header : spec.headers()) {
            compile.apply(header.expression()).ifPresent(value -> {
                if (value.type().kind().isNested()) {
                    compiler.report(
                            header.expression(),
                            0,
                            "A header holds one plain value, but this is " + value.type()
                                    + ". Give each part a header of its own.");
                }
                headers.put(header.name(), value);
            });
        }
        return Collections.unmodifiableMap(headers);
    }
}
