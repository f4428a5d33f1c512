package io.weft.record;

import org.jspecify.annotations.Nullable;

/** The xref lists, as one record sees them. */
public interface IdReader {
    /** @param oldId text or a number */
    @Nullable
    String newId(String list, Object oldId);
}
