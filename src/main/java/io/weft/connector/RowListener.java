package io.weft.connector;

import io.weft.plan.ReferencePlan;
import io.weft.record.ByteSink;
import io.weft.reference.Arrivals;
import io.weft.reference.KeyEncoding;
import java.util.stream.Stream;

/** Hears of what a list or a sequence has gained, once lookups can see it. */
public record RowListener(ReferencePlan reference, Arrivals arrivals) {
    /** @param rows of the reference's fields, as text or as numbers: the keys of both are the same */
    public void announce(Stream<Object[]> rows) {
        KeyEncoding encoding = reference.keyEncoding();
        int[] fields = reference.keyFields();
        ByteSink key = new ByteSink();
        arrivals.announce(rows.mapMultiToLong((row, hashes) -> {
                    if (encoding.write(row, fields, key.clear())) {
                        hashes.accept(Arrivals.hash(key.buffer(), key.size()));
                    }
                })
                .toArray());
    }
}
