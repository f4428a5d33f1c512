package io.weft.store;

import io.weft.record.RowCodec;
import io.weft.reference.KeyEncoding;
import java.util.List;
import java.util.function.Predicate;

/**
 * What a store keeps of its reference.
 *
 * @param codec of the fields in use
 * @param idFields empty if the Kafka key is the id
 * @param keeps whether a row could ever match
 * @param stamped whether rows come from change events, and so carry a {@link Stamp}
 */
public record StoreLayout(
        RowCodec codec,
        List<Integer> keyFields,
        KeyEncoding keyEncoding,
        List<Integer> idFields,
        Predicate<Object[]> keeps,
        boolean stamped) {
    public static final int VERSION = Entries.VERSION;
}
