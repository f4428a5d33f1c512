package io.weft.reference;

import io.weft.record.BadValueException;
import java.util.List;

/** The answer to one {@link LookupRequest}. One request can fail while the others of its batch succeed. */
public sealed interface LookupResult {
    LookupResult MISS = new Rows(List.of());

    /** @throws BadValueException if the request failed */
    List<Object[]> rows();

    static LookupResult of(List<Object[]> rows) {
        return rows.isEmpty() ? MISS : new Rows(rows);
    }

    /** All rows that the key has. Neither the list nor a row is changed afterwards, so both may be shared. */
    record Rows(List<Object[]> rows) implements LookupResult {}

    /**
     * The key has a row that cannot be read. A miss or the remaining rows would be a wrong answer, so the records that
     * ask for it are rejected.
     *
     * @param reason names the row and its fault
     */
    record Failure(String reason) implements LookupResult {
        @Override
        public List<Object[]> rows() {
            throw new BadValueException(reason);
        }
    }

    /**
     * The source does not know the answer, so the records that ask are rejected.
     *
     * @param reason follows the key in a sentence, as "was deleted" would
     */
    record Unanswerable(String reason) implements LookupResult {
        @Override
        public List<Object[]> rows() {
            throw new BadValueException(reason);
        }
    }
}
