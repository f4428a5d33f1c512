package io.weft.cli.transfer;

import io.weft.connector.xref.ListRecord;
import io.weft.format.Format;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Locale;

/** A file of the pairs of one list. */
interface PairFile {
    /** Takes pairs, with how much of the file is read, from 0 to 1. */
    interface Handler {
        void accept(ListRecord.Entry pair, double progress);
    }

    /** @throws RunFailedException at the first bad line, which it names */
    void read(Handler handler) throws IOException;

    /** The file has all the pairs afterwards, or is as it was. */
    void write(Iterable<ListRecord.Entry> pairs) throws IOException;

    /** @throws MistakeException if the name does not tell the format */
    static PairFile of(Path path, String list, Charset encoding) {
        String name = path.toString().toLowerCase(Locale.ROOT);
        if (name.matches("(?s).*\\.(db|sqlite3?)")) {
            return new SqlitePairs(path, list);
        } else if (name.matches("(?s).*\\.ids(\\.gz)?")) {
            return new IdsFile(Tables.settings(path, Format.CSV, encoding));
        }
        return new TablePairs(Tables.settings(path, encoding, ".ids, .db, "));
    }

    static RunFailedException badLine(String place, String fault) {
        return new RunFailedException(place + ": " + fault + ". Nothing was imported.");
    }
}
