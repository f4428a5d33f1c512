package io.weft.format.key;

import io.weft.record.BadValueException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits the keys of one format into their parts, on any number of threads at once. */
public interface KeyParser {
    /**
     * @return null if the key is to be taken as text or raw bytes
     * @throws BadValueException if the key is unreadable
     */
    @Nullable
    List<KeyPart> parse(byte[] key);
}
