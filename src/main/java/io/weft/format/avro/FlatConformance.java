package io.weft.format.avro;

import io.weft.format.Conformance;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import io.weft.record.Values;
import io.weft.support.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows conform to a schema whose fields are all scalars, with the same result as writing them as Avro and reading
 * them back, at a fraction of the cost.
 */
final class FlatConformance {
    /** For each field of the schema, the index of the value that fills it, or -1. */
    private final int[] sources;

    private final List<Target> targets;

    /** @param conversion throws {@link BadValueException}, or gives null, for a value that may not fit */
    private record Target(boolean nullable, @Nullable Object absent, Function<Object, @Nullable Object> conversion) {}

    private FlatConformance(int[] sources, List<Target> targets) {
        this.sources = sources;
        this.targets = targets;
    }

    /** Empty if a field of the schema is not a scalar. An {@link AvroEncoder} must have accepted the type and schema. */
    static Optional<FlatConformance> of(RecordType type, Schema record, Position position) {
        RecordType conformed = (RecordType) AvroTypes.of(record);
        int[] sources = Conformance.sources(type, conformed.names(), AvroTypes.finder(record), "", position);
        List<Target> targets = new ArrayList<>();
        for (Schema.Field field : record.getFields()) {
            Scalar scalar = Scalar.of(AvroTypes.withoutNull(field.schema()));
            if (scalar == null || scalar.encoding().isEmpty()) {
                return Optional.empty();
            }
            int source = sources[field.pos()];
            boolean isExact = source >= 0
                    && type.field(source).type().equals(scalar.type())
                    && scalar.form() != Scalar.Form.DECIMAL;
            targets.add(new Target(
                    field.schema().isNullable(),
                    source < 0 ? Defaults.valueOf(field, scalar.type()) : null,
                    isExact ? check(scalar) : check(scalar).compose(value -> Values.convert(value, scalar.type()))));
        }
        return Optional.of(new FlatConformance(sources, targets));
    }

    /** Checks what the schema requires of a value beyond its type. */
    private static Function<Object, @Nullable Object> check(Scalar scalar) {
        TimeCount timeCount = scalar.timeCount();
        if (timeCount != null) {
            return value -> {
                long count = timeCount.toCount(value);
                return scalar.isInt() && count != (int) count ? null : value;
            };
        } else if (scalar.form() == Scalar.Form.ENUM) {
            return value -> scalar.schema().hasEnumSymbol((String) value) ? value : null;
        } else if (scalar.form() == Scalar.Form.BYTES && scalar.fixedSize() >= 0) {
            return value -> ((byte[]) value).length == scalar.fixedSize() ? value : null;
        }
        return value -> value;
    }

    /** Null if a value does not fit. The caller then takes the long way, which says why. */
    Object @Nullable [] apply(Object[] row) {
        Object[] conformed = new Object[sources.length];
        try {
            for (int field = 0; field < sources.length; field++) {
                Target target = targets.get(field);
                Object value = sources[field] < 0 ? null : row[sources[field]];
                conformed[field] =
                        value == null ? target.absent() : target.conversion().apply(value);
                if (conformed[field] == null && (value != null || !target.nullable())) {
                    return null;
                }
            }
        } catch (BadValueException unfit) {
            return null;
        }
        return conformed;
    }
}
