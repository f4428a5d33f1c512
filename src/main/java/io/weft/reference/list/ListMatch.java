package io.weft.reference.list;

import com.google.common.collect.Lists;
import io.weft.reference.JoinKey;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Translates between the join keys of a reference and a list's pairs, which are rows of {@link Ids#TYPE}.
 *
 * @param fields for each part of the key, its field
 * @param padded for each part, whether it is {@code CHAR(n)}
 */
public record ListMatch(List<Integer> fields, List<Boolean> padded) {
    public static final ListMatch BY_OLD_ID = new ListMatch(List.of(0), List.of(false));

    public Direction direction() {
        return fields.contains(0) ? Direction.FORWARD : Direction.BACK;
    }

    public Reference in(ListView list) {
        return (requests, budget) -> {
            List<JoinKey> keys = Lists.transform(requests, LookupRequest::key);
            List<String> ids = keys.stream().map(this::id).toList();
            List<List<String>> found = list.find(direction(), ids, budget);
            List<LookupResult> rows = new ArrayList<>(keys.size());
            for (int i = 0; i < keys.size(); i++) {
                rows.add(LookupResult.of(rows(keys.get(i), ids.get(i), found.get(i))));
            }
            return rows;
        };
    }

    /** The id that the list is asked for. */
    public String id(JoinKey key) {
        return spell(key, Math.max(0, fields.indexOf(0)));
    }

    /** The reverse of {@link #rows}: the ids that were found, taken back out of their rows. */
    public List<String> found(List<Object[]> rows) {
        int field = direction() == Direction.FORWARD ? 1 : 0;
        return Lists.transform(rows, row -> (String) row[field]);
    }

    /**
     * The rows for the ids that were found. They are sorted, so that their order does not depend on where each pair was
     * found.
     */
    public List<Object[]> rows(JoinKey key, String id, List<String> found) {
        boolean forward = direction() == Direction.FORWARD;
        List<Object[]> rows = new ArrayList<>(found.size());
        for (String other : found.size() < 2 ? found : new TreeSet<>(found)) {
            Object[] row = forward ? new Object[] {id, other} : new Object[] {other, id};
            if (fields.size() == 1
                    || IntStream.range(0, fields.size())
                            .allMatch(part -> spell(key, part).equals(row[fields.get(part)]))) {
                rows.add(row);
            }
        }
        return rows;
    }

    private String spell(JoinKey key, int part) {
        return Ids.spell(key.values().get(part), padded.get(part));
    }
}
