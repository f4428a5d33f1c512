package io.weft.format.table;

import io.weft.support.ConfigException;
import io.weft.support.Position;

/** A table's first rows do not show where its header is, or whether it has one. The message names what to set. */
public final class UnclearHeaderException extends ConfigException {
    UnclearHeaderException(Position position, String message) {
        super(position, message);
    }
}
