package io.weft.store;

import io.weft.record.ByteSink;

/** Takes the changes of a reference, in bulk or live. */
interface RowSink {
    /** Adds the row, in place of any with its id. */
    void put(RowImage image);

    void remove(ByteSink id);

    /** Removes the rows that were last written under this Kafka key, before this offset. */
    void removeOwnedBy(ByteSink owner, long offset);
}
