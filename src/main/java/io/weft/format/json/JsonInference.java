package io.weft.format.json;

import io.weft.format.Limits;
import io.weft.format.Projection;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds the fields and types of JSON objects that nothing declares, in memory that does not grow with their number. */
public final class JsonInference {
    private final JsonDecoder checker = new JsonDecoder(new JsonFields(RecordType.of(), null), Projection.of(Set.of()));
    private final InferredShape shape = new InferredShape();
    private final AtomicInteger budget = new AtomicInteger(8 * Limits.COLUMNS);

    /** Whether {@link #observe} would accept the record. Any thread may ask. */
    boolean isObject(byte[] record) {
        try {
            checker.decode(record, 0);
            return true;
        } catch (BadValueException invalid) {
            return false;
        }
    }

    /** @throws BadValueException if the record is not a JSON object; it then leaves no trace */
    public void observe(byte[] record) {
        checker.decode(record, 0);
        Json.parse(record, parser -> {
            shape.observe(parser, budget);
            return shape;
        });
    }

    /** @throws BadValueException if the objects have too many different keys */
    public RecordType type() {
        if (shape.isText()) {
            throw new BadValueException(
                    "the objects have more than the limit of " + Limits.COLUMNS + " different keys");
        }
        return shape.type() instanceof RecordType record ? record : RecordType.of();
    }
}
