package io.weft.merge.hold;

import java.util.List;
import java.util.function.Predicate;

/**
 * What a batch has to do with held records.
 *
 * @param now taken before the fence, so that no wait expires on a store that is behind
 * @param earlier one for each record if they are held ones being tried again, and else empty
 * @param keyIsHeld whether a record that is not in this batch is held under a Kafka key
 */
public record BatchHolds(long now, List<HeldSince> earlier, Predicate<byte[]> keyIsHeld) {
    public HeldSince of(int index) {
        return earlier.isEmpty() ? HeldSince.NONE : earlier.get(index);
    }
}
