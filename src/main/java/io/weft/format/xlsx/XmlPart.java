package io.weft.format.xlsx;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Ints;
import io.weft.format.Limits;
import io.weft.record.BadValueException;
import io.weft.support.RunFailedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** One XML file inside a workbook, as a stream of elements. Every fault in it is a {@link RunFailedException}. */
final class XmlPart implements Closeable {
    static final int MOST_EXPANSION = 500;
    /** A part up to this size cannot be a zip bomb, so its compression ratio is not checked. */
    private static final long ALWAYS_ALLOWED_BYTES = 64L * 1024 * 1024;

    private static final XMLInputFactory XML = factory();

    private final Path file;
    private final ZipEntry entry;
    private final CheckedInputStream checked;
    private final CountingInputStream bytes;
    private final XMLStreamReader xml;
    private final StringBuilder text = new StringBuilder();
    private long tokenBytes;

    /** The parser has no limit of its own on the length of a name. */
    private final class TokenLimit extends ProxyInputStream {
        TokenLimit(InputStream source) {
            super(source);
        }

        @Override
        protected void afterRead(int count) {
            tokenBytes += count;
            checkLength(tokenBytes);
        }
    }

    XmlPart(Path file, ZipFile zip, ZipEntry entry) throws IOException {
        this.file = file;
        this.entry = entry;
        long packed = Math.min(entry.getCompressedSize(), Files.size(file));
        if (entry.getSize() > Math.max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * packed)) {
            throw failure("would unpack to " + entry.getSize() + " bytes, which is past the limit of " + MOST_EXPANSION
                    + " times its packed size. Save the sheet as CSV.");
        }
        // The size is only what the archive claims, so nothing past it is read.
        this.checked = new CheckedInputStream(
                BoundedInputStream.builder()
                        .setInputStream(zip.getInputStream(entry))
                        .setMaxCount(entry.getSize())
                        .get(),
                new CRC32());
        this.bytes = new CountingInputStream(new TokenLimit(checked));
        try {
            this.xml = XML.createXMLStreamReader(bytes);
        } catch (XMLStreamException cause) {
            throw damaged(cause);
        }
    }

    private static XMLInputFactory factory() {
        XMLInputFactory factory = new WstxInputFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty("com.ctc.wstx.lazyParsing", false);
        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, Limits.NESTING);
        factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, Limits.RECORD_BYTES);
        return factory;
    }

    /** Moves to the start of the next element. Gives false where the named one ends, or at the end of the part. */
    boolean nextWithin(String parent) {
        while (true) {
            int event = nextEvent();
            if (event == XMLStreamConstants.START_ELEMENT) {
                return true;
            } else if (event == XMLStreamConstants.END_DOCUMENT
                    || (event == XMLStreamConstants.END_ELEMENT && is(parent))) {
                return false;
            }
        }
    }

    boolean next() {
        return nextWithin("");
    }

    boolean is(String name) {
        return xml.getLocalName().equals(name);
    }

    /** Namespaces are ignored, so that both Strict and Transitional Office Open XML are read. */
    @Nullable
    String attribute(String name) {
        for (int index = xml.getAttributeCount() - 1; index >= 0; index--) {
            if (xml.getAttributeLocalName(index).equals(name)) {
                return xml.getAttributeValue(index);
            }
        }
        return null;
    }

    int number(String attribute, int absent) {
        String value = attribute(attribute);
        return value == null ? absent : number(value);
    }

    int number(String text) {
        Integer number = Ints.tryParse(text.strip());
        if (number == null || number < 0) {
            throw damaged(BadValueException.quote(text) + " stands where a whole number belongs");
        }
        return number;
    }

    /** The text of the current element, which has no children. */
    String text() {
        text.setLength(0);
        appendText();
        return text.toString();
    }

    /** The text of the current string element: all its runs, without their phonetic guides. */
    String richText() {
        String name = xml.getLocalName();
        text.setLength(0);
        while (nextWithin(name)) {
            if (is("t")) {
                appendText();
            } else if (is("rPh")) {
                skip();
            }
        }
        return Escapes.remove(text.toString());
    }

    void skip() {
        int depth = 1;
        while (depth > 0) {
            int event = nextEvent();
            depth += event == XMLStreamConstants.START_ELEMENT ? 1 : event == XMLStreamConstants.END_ELEMENT ? -1 : 0;
        }
    }

    private void appendText() {
        for (int event = nextEvent(); event != XMLStreamConstants.END_ELEMENT; event = nextEvent()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                throw damaged("an element stands where text belongs");
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                checkLength((long) text.length() + xml.getTextLength());
                text.append(xml.getTextCharacters(), xml.getTextStart(), xml.getTextLength());
            }
        }
    }

    void checkLength(long characters) {
        if (characters > Limits.RECORD_BYTES) {
            throw failure("has a row that is longer than the limit of " + Limits.RECORD_BYTES / (1024 * 1024) + " MB.");
        }
    }

    private int nextEvent() {
        try {
            if (!xml.hasNext()) {
                return XMLStreamConstants.END_DOCUMENT;
            }
            tokenBytes = 0;
            int event = xml.next();
            if (event == XMLStreamConstants.END_DOCUMENT
                    && checked.getChecksum().getValue() != entry.getCrc()) {
                throw damaged("its checksum is wrong");
            }
            return event;
        } catch (XMLStreamException cause) {
            throw damaged(cause);
        }
    }

    long bytesRead() {
        return bytes.getCount();
    }

    private RunFailedException damaged(XMLStreamException cause) {
        return damaged(String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
    }

    RunFailedException damaged(String how) {
        return failure("is damaged (" + how + "). Open the workbook in a spreadsheet and save it again.");
    }

    RunFailedException failure(String message) {
        return new RunFailedException(file + ": its part " + entry.getName() + " " + message);
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }
}
