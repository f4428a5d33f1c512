package io.weft.connector.jdbc;

import com.google.common.io.Closer;
import io.weft.merge.count.ReferenceMeter;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Selections;
import io.weft.plan.Source;
import io.weft.reference.CachedReference;
import io.weft.reference.Reference;
import io.weft.support.Retrier;

/** Opens the references that stay in their databases. */
public final class DatabaseReferences {
    private DatabaseReferences() {}

    public static Reference open(
            ReferencePlan reference, Source.Jdbc source, Retrier retrier, ReferenceMeter meter, Closer closer) {
        KeyLookup lookup = new KeyLookup(
                reference.name(),
                Selections.of(reference, source),
                reference.keyEncoding(),
                reference.spec().maxWorkers(),
                retrier,
                meter::countUnasked);
        closer.register(lookup::close);
        CachedReference.Limits cache = source.endpoint().cache();
        return cache == null ? lookup : new CachedReference(lookup, cache);
    }
}
