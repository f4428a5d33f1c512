package io.weft.format;

import com.google.common.io.CountingInputStream;
import io.weft.support.RunFailedException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The text of a file: unpacked if its name ends in {@code .gz}, decoded strictly, and with no byte order mark. Bytes
 * that are not text, and damaged gzip, make a read throw {@link RunFailedException}.
 */
public final class TextInput extends Reader {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    /** Unicode keeps this code from ever being a character. */
    private static final String BAD_BYTES = "\uFFFF";

    private final FileSettings settings;
    private final long size;
    private final CountingInputStream stored;
    private @Nullable Reader text;

    private TextInput(FileSettings settings) throws IOException {
        this.settings = settings;
        this.size = Files.size(settings.path());
        this.stored = new CountingInputStream(Files.newInputStream(settings.path()));
    }

    public static TextInput open(FileSettings settings) throws IOException {
        return new TextInput(settings);
    }

    /** How much of the file is read, from 0 to 1. */
    public double progress() {
        return size == 0 ? 1 : Math.min(1, (double) stored.getCount() / size);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        try {
            if (text == null) {
                text = decode(stored, CodingErrorAction.REPORT);
            }
            return text.read(buffer, offset, length);
        } catch (CharacterCodingException cause) {
            throw new RunFailedException(
                    settings.path() + ", line " + lineOfBadBytes() + ": the bytes are not " + settings.encoding()
                            + " text. Set 'encoding' to what the file was saved in, such as windows-1252 or UTF-16,"
                            + " or save it as UTF-8.",
                    cause);
        } catch (ZipException | EOFException cause) {
            throw new RunFailedException(
                    settings.path() + " is named as gzip, but is cut short, damaged or not gzip at all. Copy it again,"
                            + " or take .gz off its name if it is plain text.",
                    cause);
        }
    }

    private Reader decode(InputStream bytes, CodingErrorAction onBadBytes) throws IOException {
        Reader reader = new BufferedReader(new InputStreamReader(
                Format.isGzipped(settings.path()) ? new GZIPInputStream(bytes, BUFFER_BYTES) : bytes,
                settings.encoding()
                        .newDecoder()
                        .onMalformedInput(onBadBytes)
                        .onUnmappableCharacter(onBadBytes)
                        .replaceWith(BAD_BYTES)));
        reader.mark(1);
        if (reader.read() != BYTE_ORDER_MARK) {
            reader.reset();
        }
        return reader;
    }

    /** Reads the file again, so that the files that are sound do not pay for counting lines. */
    private int lineOfBadBytes() throws IOException {
        try (InputStream bytes = Files.newInputStream(settings.path());
                LineNumberReader lines = new LineNumberReader(decode(bytes, CodingErrorAction.REPLACE))) {
            int next = lines.read();
            while (next >= 0 && next != BAD_BYTES.charAt(0)) {
                next = lines.read();
            }
            return lines.getLineNumber() + 1;
        }
    }

    @Override
    public void close() throws IOException {
        if (text != null) {
            text.close();
        }
        stored.close();
    }
}
