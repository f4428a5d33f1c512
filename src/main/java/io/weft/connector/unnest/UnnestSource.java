package io.weft.connector.unnest;

import io.weft.connector.OpenReference;
import io.weft.connector.ReferenceContext;
import io.weft.connector.ReferenceSource;
import io.weft.plan.ReferencePlan;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.reference.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an array or a map gives. A record has its own fields, another element has {@code value}, and a map's entry
 * has {@code key} and {@code value}. All have {@code _position}.
 */
public final class UnnestSource implements ReferenceSource {
    private static final Field POSITION = new Field("_position", Type.INT);

    private final RecordType type;
    private final int position;
    private final boolean hasRecords;

    /** @param collection the type of an array or a map */
    UnnestSource(Type collection) {
        List<Field> fields = new ArrayList<>(elementFields(collection));
        // Elements that Weft has unnested before may have this field already. The new position takes its place.
        int own = new RecordType(fields).indexOf(POSITION.name());
        if (own < 0) {
            fields.add(POSITION);
        } else {
            fields.set(own, POSITION);
        }
        this.type = new RecordType(List.copyOf(fields));
        this.position = fields.indexOf(POSITION);
        this.hasRecords = collection instanceof Type.ArrayOf array && array.element() instanceof RecordType;
    }

    private static List<Field> elementFields(Type collection) {
        if (collection instanceof Type.MapOf map) {
            return List.of(new Field("key", Type.VARCHAR), new Field("value", map.value()));
        }
        Type element = ((Type.ArrayOf) collection).element();
        return element instanceof RecordType record ? record.fields() : List.of(new Field("value", element));
    }

    @Override
    public RecordType type() {
        return type;
    }

    @Override
    public Updates updates() {
        return Updates.NONE;
    }

    @Override
    public OptionalInt positionField() {
        return OptionalInt.of(position);
    }

    @Override
    public OpenReference open(ReferencePlan reference, ReferenceContext context) {
        Reference rows = reference(reference);
        return () -> rows;
    }

    /** It needs nothing of a run, so {@code weft test} uses the same. */
    public Reference reference(ReferencePlan plan) {
        return new UnnestReference(this, plan);
    }

    /** @param elements an array's elements or a map's entries */
    List<Object[]> rows(Collection<?> elements) {
        List<Object[]> rows = new ArrayList<>(elements.size());
        for (Object element : elements) {
            Object[] row = row(element);
            row[position] = rows.size() + 1;
            rows.add(row);
        }
        return rows;
    }

    /** A null element still has a row and a position, as in SQL. */
    private Object[] row(@Nullable Object element) {
        if (hasRecords && element != null) {
            return Arrays.copyOf((Object[]) element, type.size());
        }
        Object[] row = new Object[type.size()];
        if (element instanceof Map.Entry<?, ?> entry) {
            row[0] = entry.getKey();
            row[1] = entry.getValue();
        } else {
            row[0] = element;
        }
        return row;
    }
}
