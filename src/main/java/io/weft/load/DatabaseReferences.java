package io.weft.load;

import com.google.common.io.Closer;
import io.weft.database.KeyLookup;
import io.weft.failure.Patience;
import io.weft.metrics.ReferenceMeter;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Selections;
import io.weft.plan.Source;
import io.weft.reference.CachedReference;
import io.weft.reference.Reference;

/** Opens the references that stay in their databases. */
final class DatabaseReferences {
    private DatabaseReferences() {}

    static Reference open(
            ReferencePlan reference, Source.Jdbc source, Patience patience, ReferenceMeter meter, Closer closer) {
        KeyLookup lookup = new KeyLookup(
                reference.name(),
                Selections.of(reference, source),
                reference.padded(),
                reference.spec().maxWorkers(),
                patience,
                meter::countUnasked);
        closer.register(lookup::close);
        CachedReference.Limits cache = source.endpoint().cache();
        return cache == null ? lookup : new CachedReference(lookup, cache);
    }
}
