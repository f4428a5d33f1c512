package io.weft.format.json;

import org.jspecify.annotations.Nullable;

/** The row that one JSON object gave, and what else its keys showed. */
public final class JsonRow {
    final Object[] values;

    /** For each field, how closely the key that filled it matched its name; 0 if the object left the field out. */
    final byte[] found;

    private boolean hasKey;
    private boolean hasDeclaredKey;
    private @Nullable String @Nullable [] metadata;

    JsonRow(int width) {
        values = new Object[width];
        found = new byte[width];
    }

    void sawKey(boolean declared) {
        hasKey = true;
        hasDeclaredKey |= declared;
    }

    void setMetadata(int index, int count, String text) {
        if (metadata == null) {
            metadata = new String[count];
        }
        metadata[index] = text;
    }

    public Object[] values() {
        return values;
    }

    /** Whether the object has keys, but none names a declared field, so that it holds some other kind of record. */
    public boolean isUnrelated() {
        return hasKey && !hasDeclaredKey && values.length > 0;
    }

    /**
     * The text of one of the reader's metadata keys, or null if the key is absent or null. Of an object or an array it
     * is the opening bracket alone.
     */
    public @Nullable String metadata(int index) {
        return metadata == null ? null : metadata[index];
    }
}
