package io.weft.merge.hold;

import io.weft.merge.InputRecord;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;

/**
 * What the merge of a batch needs to know about held records.
 *
 * @param now the time before the fence was passed. A wait expires by this time, so the store has then seen every row
 *     that arrived within the wait.
 * @param earlier one for each record if the batch is a retry of held records, and otherwise empty
 * @param queueOf as {@link KeyOrderQueues#queueOf} gives it
 * @param hasHeld whether a queue has a held record that is not in this batch
 */
public record BatchHolds(
        long now, List<HeldSince> earlier, ToLongFunction<InputRecord> queueOf, LongPredicate hasHeld) {
    public HeldSince of(int index) {
        return earlier.isEmpty() ? HeldSince.NONE : earlier.get(index);
    }
}
