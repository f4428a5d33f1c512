package io.weft.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.RowCodec;
import io.weft.record.Type;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupResult;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A store of pairs of text, in which a pair replaces any other with the same left side. */
public enum PairLayout {
    BY_LEFT(0),
    BY_RIGHT(1);

    private static final RecordType PAIR =
            RecordType.of(new Field("left", Type.VARCHAR), new Field("right", Type.VARCHAR));
    private static final KeyEncoding KEYS = new KeyEncoding(List.of(false));

    private final int keyField;

    PairLayout(int keyField) {
        this.keyField = keyField;
    }

    public StoreLayout layout() {
        return new StoreLayout(
                new RowCodec(PAIR, List.of(1 - keyField)), List.of(keyField), KEYS, List.of(), row -> true, false);
    }

    /** @param right null removes the pair */
    public static void put(RowFeed feed, String left, @Nullable String right) {
        if (right == null) {
            feed.tombstone(left.getBytes(UTF_8), 0);
        } else {
            feed.put(left.getBytes(UTF_8), new Object[] {left, right}, 0, 0, 0);
        }
    }

    /** For each key, the other sides of its pairs. */
    public List<List<String>> find(RowStore store, List<String> keys, Budget budget) {
        if (keys.isEmpty()) {
            return List.of();
        }
        List<JoinKey> encoded = new ArrayList<>(keys.size());
        keys.forEach(key -> encoded.add(requireNonNull(KEYS.key(new Object[] {key}))));
        List<List<String>> found = new ArrayList<>(keys.size());
        for (LookupResult result : store.lookUp(encoded, budget)) {
            found.add(Lists.transform(result.rows(), row -> (String) row[1 - keyField]));
        }
        return found;
    }
}
