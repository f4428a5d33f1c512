package io.weft.format.debezium;

import static java.util.Objects.requireNonNull;

import io.weft.format.Change;
import io.weft.record.BadValueException;
import org.jspecify.annotations.Nullable;

/** What the parts of an envelope mean, whatever its format. */
final class Events {
    static final String BEFORE = "before";
    static final String AFTER = "after";
    static final String OPERATION = "op";
    static final String CREATE = "c";

    private Events() {}

    /** The rows are this method's to change. Fields that nothing uses are null in them, and so never unavailable. */
    static Change toChange(
            @Nullable String operation, Object @Nullable [] before, Object @Nullable [] after, int width) {
        if (operation == null) {
            throw new BadValueException("it has no 'op', so it is not a Debezium change event."
                    + " If the topic's events are already unwrapped, remove 'envelope'");
        }
        for (int field = 0; before != null && field < width; field++) {
            if (Placeholders.isPlaceholder(before[field])) {
                before[field] = null;
            }
        }
        return switch (operation) {
            case "c", "r", "u" -> upsert(operation, before, after);
            case "d" ->
                new Change(Change.Action.DELETE, before == null ? new Object[width] : before, operation, before);
            case "t" -> new Change(Change.Action.TRUNCATE, new Object[width], operation, null);
            case "m" -> new Change(Change.Action.NONE, new Object[width], operation, null);
            default ->
                throw new BadValueException(
                        "'op' is " + BadValueException.quote(operation) + ", not c, r, u, d, t or m");
        };
    }

    private static Change upsert(String operation, Object @Nullable [] before, Object @Nullable [] after) {
        if (after == null) {
            throw new BadValueException("'op' is '" + operation + "', but there is no 'after'");
        }
        boolean partial = false;
        for (int field = 0; field < after.length; field++) {
            if (Placeholders.isPlaceholder(after[field])) {
                boolean known = before != null && before[field] != null;
                after[field] = known ? requireNonNull(before)[field] : Change.UNAVAILABLE;
                partial |= !known;
            }
        }
        return new Change(partial ? Change.Action.PARTIAL_ROW : Change.Action.ROW, after, operation, before);
    }
}
