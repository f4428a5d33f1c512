package io.weft.format.csv;

import io.weft.format.FileSettings;
import io.weft.format.Limits;
import io.weft.format.TextInput;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;

/**
 * Feeds the parser, and keeps the text of the current row. That gives a reject its exact text, lets cells become
 * strings only when they are asked for, and lets reading start again after a broken quote. Offsets count from the
 * start of the row.
 */
final class Tape extends Reader {
    private static final int CHUNK = 32 * 1024;

    private final TextInput input;
    private final Path path;
    /** What the parser is served for a quote. */
    private final char quote;

    private char[] text = new char[2 * CHUNK];
    private int start;
    private int served;
    private int end;
    private long line = 1;
    private boolean afterReturn;

    Tape(FileSettings settings) throws IOException {
        this.input = TextInput.open(settings);
        this.path = settings.path();
        this.quote = settings.table().quotes() ? '"' : '\0';
    }

    /**
     * Serves every carriage return as a line feed, which at worst adds empty lines. FastCSV 4.1 loses a row's last
     * cell if it is quoted, holds a lone carriage return and is followed by a line feed.
     */
    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (served == end && !fill()) {
            return -1;
        }
        int count = Math.min(length, end - served);
        for (int i = 0; i < count; i++) {
            char next = text[served + i];
            buffer[offset + i] = next == '\r' ? '\n' : next == '"' ? quote : next;
        }
        served += count;
        return count;
    }

    private boolean fill() throws IOException {
        if (end - start > Limits.RECORD_BYTES) {
            throw failure("the row is longer than the limit of " + Limits.RECORD_BYTES / (1024 * 1024)
                    + " MB. Look there for a quote that is never closed.");
        }
        if (end + CHUNK > text.length) {
            int kept = end - start;
            char[] moved = kept + CHUNK > text.length / 2 && text.length < Limits.RECORD_BYTES + CHUNK
                    ? new char[Math.min(2 * text.length, Limits.RECORD_BYTES + CHUNK)]
                    : text;
            System.arraycopy(text, start, moved, 0, kept);
            text = moved;
            served -= start;
            end = kept;
            start = 0;
        }
        int count = input.read(text, end, CHUNK);
        end += Math.max(count, 0);
        return count >= 0;
    }

    /** Moves the start of the row on. Only a row with quotes can have line breaks in it. */
    void advance(int length, boolean mayHaveBreaks) {
        if (mayHaveBreaks) {
            for (int i = 0; i < length; i++) {
                step();
            }
        } else if (length > 0) {
            start += length;
            afterReturn = false;
        }
    }

    void skipLineBreaks() {
        while (start < served && isLineBreak(text[start])) {
            step();
        }
    }

    private void step() {
        char next = text[start++];
        if (next == '\r' || (next == '\n' && !afterReturn)) {
            line++;
        }
        afterReturn = next == '\r';
    }

    /** Ends the row where the line with this offset ends, and serves what follows anew. Gives the row's length. */
    int cutAtEndOfLine(int offset) throws IOException {
        int length = offset;
        while ((start + length < end || fill()) && !isLineBreak(text[start + length])) {
            length++;
        }
        served = start + length;
        return length;
    }

    /** How much the parser has been given since the start of the row. */
    int available() {
        return served - start;
    }

    char charAt(int offset) {
        return text[start + offset];
    }

    String text(int from, int to) {
        return new String(text, start + from, to - from);
    }

    long line() {
        return line;
    }

    double progress() {
        return input.progress();
    }

    RunFailedException failure(String message) {
        return new RunFailedException(path + ", line " + line + ": " + message);
    }

    private static boolean isLineBreak(char character) {
        return character == '\n' || character == '\r';
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
