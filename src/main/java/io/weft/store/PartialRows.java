package io.weft.store;

import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.record.RowCodec;
import java.util.BitSet;

/** Rows from change events that leave out the values which did not change. */
final class PartialRows {
    private PartialRows() {}

    /** @param omitted the fields that are left out */
    static byte[] encode(Object[] row, BitSet omitted, RowCodec codec) {
        ByteSink body = new ByteSink().putSized(omitted.toByteArray());
        codec.write(row, body);
        return body.toArray();
    }

    static BitSet omitted(RowVersion partial) {
        return BitSet.valueOf(new ByteSource(partial.body()).getSized());
    }

    /** The version with the values that the earlier one gives. It stays partial if any is still left out. */
    static RowVersion complete(RowVersion partial, RowVersion earlier, RowCodec codec) {
        if (partial.kind() != RowVersion.Kind.PARTIAL
                || (earlier.kind() != RowVersion.Kind.ROW && earlier.kind() != RowVersion.Kind.PARTIAL)) {
            return partial;
        }
        Object[] row = rowOf(partial, codec);
        Object[] known = rowOf(earlier, codec);
        BitSet omitted = omitted(partial);
        omitted.stream().forEach(field -> row[field] = known[field]);
        omitted.and(earlier.kind() == RowVersion.Kind.PARTIAL ? omitted(earlier) : new BitSet());
        return omitted.isEmpty()
                ? partial.with(RowVersion.Kind.ROW, codec.encode(row))
                : partial.with(RowVersion.Kind.PARTIAL, encode(row, omitted, codec));
    }

    private static Object[] rowOf(RowVersion version, RowCodec codec) {
        ByteSource body = new ByteSource(version.body());
        if (version.kind() == RowVersion.Kind.PARTIAL) {
            body.skipSized();
        }
        return codec.read(body);
    }
}
