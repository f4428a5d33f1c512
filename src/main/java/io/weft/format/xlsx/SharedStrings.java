package io.weft.format.xlsx;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The strings that cells refer to by number. They are parsed as needed, and those past a budget go to disk. */
final class SharedStrings implements Closeable {
    private static final long HEAP_BYTES = 16L * 1024 * 1024;
    private static final int STRING_OVERHEAD_BYTES = 48;

    private final @Nullable XmlPart part;
    private final List<String> first = new ArrayList<>();
    private long heapBytes;
    private @Nullable StringsOnDisk rest;

    SharedStrings(@Nullable XmlPart part) {
        this.part = part;
    }

    /** The string, or null if the workbook has none of that number. */
    @Nullable
    String get(int index) throws IOException {
        while (index >= first.size() && heapBytes < HEAP_BYTES) {
            String next = parseNext();
            if (next == null) {
                return null;
            }
            first.add(next);
            heapBytes += STRING_OVERHEAD_BYTES + 2L * next.length();
        }
        if (index < first.size()) {
            return first.get(index);
        }
        if (rest == null) {
            rest = new StringsOnDisk();
        }
        while (index - first.size() >= rest.size()) {
            String next = parseNext();
            if (next == null) {
                return null;
            }
            rest.add(next);
        }
        return rest.get(index - first.size());
    }

    private @Nullable String parseNext() {
        while (part != null && part.next()) {
            if (part.is("si")) {
                return part.richText();
            }
        }
        return null;
    }

    /** Reads the remaining strings, since the zip entry's checksum is verified only at its end. */
    void verify() {
        while (part != null && part.next()) {
            if (part.is("si")) {
                part.skip();
            }
        }
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(part, rest);
    }
}
