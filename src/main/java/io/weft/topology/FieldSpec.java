package io.weft.topology;

import io.weft.topology.yaml.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An entry of {@code fields}. */
public sealed interface FieldSpec {
    String name();

    record Value(String name, Node.Scalar expression) implements FieldSpec {}

    /** A nested record, or with {@code each} an array of them. */
    record Nested(String name, Node.@Nullable Scalar each, List<FieldSpec> fields) implements FieldSpec {}
}
