package io.weft.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.table.TableFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Builds a workbook from XML, so that a test can have any cell that a spreadsheet might save. */
final class RawWorkbook {
    private static final String RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

    private final Map<String, String> parts = new LinkedHashMap<>();
    private final StringBuilder sheets = new StringBuilder();
    private final StringBuilder links = new StringBuilder();
    private String properties = "";

    /** Style 1 has the format, which is a built-in number or a code. */
    RawWorkbook format(String format) {
        boolean builtIn = format.matches("[1-9]\\d?");
        String custom = builtIn ? "" : "<numFmts><numFmt numFmtId='164' formatCode='" + format + "'/></numFmts>";
        return part(
                "styles",
                "styles.xml",
                "<styleSheet>" + custom
                        + "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf numFmtId='"
                        + (builtIn ? format : "164") + "'/></cellXfs></styleSheet>");
    }

    RawWorkbook strings(String items) {
        return part("sharedStrings", "strings.xml", "<sst>" + items + "</sst>");
    }

    RawWorkbook from1904() {
        properties = "<workbookPr date1904='1'/>";
        return this;
    }

    RawWorkbook sheet(String name, String rows) {
        return sheet(name, "visible", rows);
    }

    RawWorkbook sheet(String name, String state, String rows) {
        String part = "sheet" + parts.size() + ".xml";
        sheets.append("<sheet name='" + name + "' state='" + state + "' r:id='" + part + "'/>");
        return part("worksheet", part, "<worksheet><sheetData>" + rows + "</sheetData></worksheet>");
    }

    static String textRow(String... cells) {
        return Stream.of(cells)
                .map(text -> "<c t='inlineStr'><is><t>" + text + "</t></is></c>")
                .collect(Collectors.joining("", "<row>", "</row>"));
    }

    private RawWorkbook part(String type, String name, String xml) {
        links.append(link(type, name));
        parts.put("xl/" + name, xml);
        return this;
    }

    private static String link(String type, String target) {
        return "<Relationship Id='" + target + "' Type='" + RELATIONSHIPS + "/" + type + "' Target='" + target + "'/>";
    }

    TableFile save(Path folder) throws IOException {
        parts.put("_rels/.rels", "<Relationships>" + link("officeDocument", "/xl/workbook.xml") + "</Relationships>");
        parts.put("xl/_rels/workbook.xml.rels", "<Relationships>" + links + "</Relationships>");
        parts.put(
                "xl/workbook.xml",
                "<workbook xmlns:r='" + RELATIONSHIPS + "'>" + properties + "<sheets>" + sheets
                        + "</sheets></workbook>");
        Path path = folder.resolve("book.xlsx");
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
            for (Map.Entry<String, String> part : parts.entrySet()) {
                zip.putNextEntry(new ZipEntry(part.getKey()));
                zip.write(part.getValue().getBytes(UTF_8));
            }
        }
        return new TableFile(path, new XlsxFormat());
    }
}
