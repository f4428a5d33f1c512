package io.weft.support;

/**
 * A place in something that a user wrote.
 *
 * @param source a file name, or the option that carried the text
 * @param line from 1, or 0 where the source has no lines
 * @param column from 1
 */
public record Position(String source, int line, int column) {
    public static Position of(String source) {
        return new Position(source, 0, 0);
    }

    @Override
    public String toString() {
        return line == 0 ? source : source + ":" + line + ":" + column;
    }
}
