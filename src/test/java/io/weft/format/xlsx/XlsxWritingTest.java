package io.weft.format.xlsx;

import static io.weft.format.table.TableFile.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.table.TableFile;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XlsxWritingTest {
    private static final RecordType TEXT = RecordType.of(new Field("v", Type.VARCHAR));

    @TempDir
    Path folder;

    private TableFile file() {
        return new TableFile(folder.resolve("out.xlsx"), new XlsxFormat());
    }

    private static String part(TableFile file, String name) throws IOException {
        try (ZipFile zip = new ZipFile(file.path().toFile())) {
            return new String(zip.getInputStream(zip.getEntry(name)).readAllBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "BOOLEAN, true, b",
        "INT, -5, n",
        "BIGINT, 999999999999999, n",
        "BIGINT, 1000000000000000, inlineStr",
        "BIGINT, 9223372036854775807, inlineStr",
        "DECIMAL, 0.0000001, n",
        "DECIMAL, 1234567.123456789, inlineStr",
        "DOUBLE, 0.25, n",
        "REAL, 0.1, n",
        "DOUBLE, NaN, inlineStr",
        "DATE, 2024-04-03, n",
        "DATE, 1899-12-31, inlineStr",
        "TIME, 00:00:00, n",
        "TIME, 23:59:59.999, n",
        "TIMESTAMP, 9999-12-31T23:59:59.999, n",
        "TIMESTAMP, 2024-04-03T00:00:00, n",
        "TIMESTAMP, 2024-04-03T10:00:00.000001, inlineStr",
        "TIMESTAMPTZ, 2024-04-03T10:00:00Z, n",
        "VARCHAR, 007, inlineStr",
        "VARCHAR, =1+1, inlineStr"
    })
    void aValueIsTypedIfTheCellHoldsItExactly(Kind kind, String text, String cellType) throws IOException {
        Type type = kind == Kind.DECIMAL ? Type.DECIMAL : new Type.Plain(kind);
        Object value = Texts.parse(text, type);
        TableFile file = file().write(RecordType.of(new Field("v", type)), List.of(row(value)));
        assertThat(part(file, "xl/worksheets/sheet1.xml"))
                .containsPattern("<c r=\"A2\"[^>]* t=\"" + cellType + "\"")
                .doesNotContain("<f>");
        assertThat(file.read()).containsExactly(row(text));
        assertThat(file.type("v", type).read()).containsExactly(row(value));
    }

    @Test
    void aDecimalShowsItsScale() throws IOException {
        RecordType type = RecordType.of(new Field("v", new Type.Decimal(10, 2)));
        assertThat(file().write(type, List.of(row(new BigDecimal("12.50")))).read())
                .containsExactly(row("12.50"));
    }

    @Test
    void textSurvivesXml() throws IOException {
        List<List<Object>> rows = Stream.of(
                        " a ",
                        "a\r\nb\tc",
                        "\0\u0001\uFFFF",
                        "_x000D_",
                        "_x0041\r",
                        "<&>\"'",
                        "\uD83D\uDE00",
                        "\u0085$1\\")
                .map(text -> row(text))
                .toList();
        TableFile file = file().write(TEXT, rows);
        assertThat(file.read()).isEqualTo(rows);
        assertThat(part(file, "xl/worksheets/sheet1.xml")).contains("<t xml:space=\"preserve\"> a </t>");
    }

    @Test
    void goesOnToNewSheetsAndReadsThemBackAsOne() throws IOException {
        List<List<Object>> rows = IntStream.range(0, 7)
                .mapToObj(day -> row(LocalDate.of(2024, 1, 1).plusDays(day)))
                .toList();
        Path path = folder.resolve("out.xlsx");
        TableFile file = new TableFile(path, new XlsxFormat(4))
                .sheet("Payments of the whole year 2024")
                .write(RecordType.of(new Field("v", Type.DATE)), rows);
        assertThat(part(file, "xl/workbook.xml"))
                .contains("Payments of the w (continued 3)")
                .doesNotContain("continued 4");
        assertThat(file().type("v", Type.DATE).read()).isEqualTo(rows);
    }

    @Test
    void formatsEveryBatch() throws IOException {
        List<List<Object>> rows = Collections.nCopies(200, row(LocalDate.of(2024, 4, 3), "x".repeat(20_000)));
        TableFile file = file().write(RecordType.of(new Field("on", Type.DATE), new Field("v", Type.VARCHAR)), rows);
        assertThat(file.type("on", Type.DATE).read()).isEqualTo(rows);
    }

    @Test
    void noRowsLeaveAHeader() throws IOException {
        assertThat(file().write(TEXT, List.of()).names()).containsExactly("v");
    }

    @Test
    void refusesWhatAWorkbookCannotHold() {
        assertThatThrownBy(() -> file().target(TEXT).encode(new Object[] {"x".repeat(32_768)}))
                .isInstanceOf(BadValueException.class)
                .hasMessageContainingAll("'v'", "32767");
        assertThatThrownBy(() -> file().sheet("a/b").target(TEXT))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("'sheet'");
    }
}
