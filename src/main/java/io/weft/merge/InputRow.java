package io.weft.merge;

import org.jspecify.annotations.Nullable;

/**
 * A row of a file or a database, as its reader decoded it.
 *
 * @param values null if the row is unreadable
 * @param problem why it is unreadable, or null
 * @param line where it starts in its file, or its number in a database's result, from 1
 * @param size about how many bytes it had in its source
 * @param last whether no row of the input comes after it
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are handed on, never compared.
public record InputRow(Object @Nullable [] values, @Nullable String problem, long line, int size, boolean last) {
    InputRow asLast() {
        return new InputRow(values, problem, line, size, true);
    }
}
