package io.weft.topology;

import io.weft.support.Position;
import io.weft.topology.yaml.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An output and its mapping. */
public record OutputSpec(
        String name,
        Position position,
        Endpoint target,
        Node.@Nullable Scalar where,
        Node.@Nullable Scalar key,
        List<Node.Scalar> copy,
        List<Node.Scalar> except,
        List<FieldSpec> fields,
        @Nullable GroupSpec grouping,
        List<Node.Scalar> orderBy) {}
