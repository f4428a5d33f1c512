package io.weft.connector.http;

import io.weft.reference.JoinKey;
import io.weft.reference.LookupResult;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key that a service is asked for, and what has come for it so far. */
final class AskedKey {
    private final JoinKey key;
    private final Object[] values;
    private final List<Object[]> rows = new ArrayList<>(1);
    private @Nullable LookupResult failure;

    /** @param values the key's parts, in the types of the reference's fields */
    AskedKey(JoinKey key, Object[] values) {
        this.key = key;
        this.values = values;
    }

    JoinKey key() {
        return key;
    }

    Object[] values() {
        return values;
    }

    void add(Object[] row) {
        rows.add(row);
    }

    /** The key's other rows alone would be a wrong answer, so they no longer count. */
    void fail(LookupResult result) {
        failure = result;
    }

    /** Forgets what a reply has given that turned out to be unreadable. */
    void reset() {
        rows.clear();
        failure = null;
    }

    int rowCount() {
        return rows.size();
    }

    LookupResult result() {
        return failure != null ? failure : LookupResult.of(rows);
    }
}
