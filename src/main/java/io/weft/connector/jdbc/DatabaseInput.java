package io.weft.connector.jdbc;

import io.weft.connector.CopiedInput;
import io.weft.connector.LocalInput;
import io.weft.connector.LocalRunContext;
import io.weft.format.RowReader;
import io.weft.merge.InputRecord;

/** Reads a database input. */
public final class DatabaseInput {
    private DatabaseInput() {}

    /**
     * Copies all rows before any is merged. Only a single reading sees one state of the database, and a cursor cannot be
     * taken up again after an outage. A copy can simply start over, and it ends the database's transaction early.
     */
    public static LocalInput read(Selection selection, LocalRunContext context) {
        return context.retrier()
                .retryFromOutage(() -> CopiedInput.of(
                        handler -> {
                            try (RowReader reader = selection.open()) {
                                while (reader.next()) {
                                    handler.accept(InputRecord.read(reader, "", true), reader.progress());
                                }
                            }
                        },
                        context));
    }
}
