package io.weft.format.xlsx;

import static io.weft.format.table.TableFile.assertUnreadable;
import static io.weft.format.table.TableFile.row;
import static io.weft.format.xlsx.RawWorkbook.textRow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.table.TableFile;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XlsxReadingTest {
    private static final String TABLE = textRow("n", "v") + textRow("1", "a");

    @TempDir
    Path folder;

    private TableFile cell(RawWorkbook book, String cell) throws IOException {
        return book.sheet("S", textRow("v") + "<row>" + cell + "</row>").save(folder);
    }

    private TableFile number(String format, String stored) throws IOException {
        return cell(new RawWorkbook().format(format), "<c s='1'><v>" + stored + "</v></c>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            General                | 0.30000000000000004   | 0.3
            General                | 1.1000000000000001    | 1.1
            General                | 7.0                   | 7
            General                | 1.2E-5                | 0.000012
            General                | 1.234567890123456E+15 | 1234567890123456
            General                | 1234567890123456789   | 1234567890123456789
            00000                  | 123                   | 00123
            4                      | 1234.5                | 1234.50
            0.00                   | 1.005                 | 1.005
            0.00%                  | 0.5                   | 0.5
            0.0 "days";[Red]-0.0   | 3                     | 3.0
            0.00E+00               | 1500                  | 1500
            14                     | 45385                 | 2024-04-03
            14                     | 45385.5               | 2024-04-03T12:00:00
            14                     | 59                    | 1900-02-28
            [$-409]d\\-mmm\\-yy;@  | 45385                 | 2024-04-03
            22                     | 45385.999999999993    | 2024-04-04T00:00:00
            h:mm AM/PM             | 0.39583333333333331   | 09:30:00
            [h]:mm                 | 1.5                   | 36:00:00
            """)
    void anUntypedNumberIsWhatItsFormatMeans(String format, String stored, String expected) throws IOException {
        assertThat(number(format, stored).read()).containsExactly(row(expected));
    }

    @Test
    void typedCellsIgnoreTheSettingsForText() throws IOException {
        assertThat(number("General", "1.234")
                        .type("v", Type.DECIMAL)
                        .decimalSeparator(',')
                        .read())
                .containsExactly(row(new BigDecimal("1.234")));
        assertThat(number("14", "45385")
                        .type("v", Type.DATE)
                        .dateFormat("yyyy-dd-MM")
                        .read())
                .containsExactly(row(LocalDate.of(2024, 4, 3)));
        assertThat(number("General", "20240403").type("v", Type.DATE).read())
                .containsExactly(row(LocalDate.of(2024, 4, 3)));
        assertUnreadable(number("General", "45385").type("v", Type.DATE).read().get(0), 2, "format of a date");
        assertUnreadable(number("14", "60").read().get(0), 2, "29 February 1900");
    }

    @Test
    void countsDaysFrom1904WhenTheWorkbookDoes() throws IOException {
        assertThat(cell(new RawWorkbook().format("14").from1904(), "<c s='1'><v>43923</v></c>")
                        .read())
                .containsExactly(row("2024-04-03"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            <c t='b'><v>1</v></c>                                   | true
            <c><f>1+1</f><v>2</v></c>                               | 2
            <c t='str'><f>A1</f><v>a_x0041_</v></c>                 | aA
            <c t='d'><v>2024-04-03T10:00:00Z</v></c>                | 2024-04-03T10:00:00
            <c t='s'><v>1</v></c>                                   | 007 x
            <c t='inlineStr'><is><t>a&amp;_x005F_x0041_</t></is></c>| a&_x0041_
            """)
    void readsEachKindOfCell(String cell, String expected) throws IOException {
        RawWorkbook book = new RawWorkbook()
                .strings("<si/><si><r><rPr><b/></rPr><t>007</t></r><r><t> x</t></r><rPh><t>no</t></rPh></si>");
        assertThat(cell(book, cell).read()).containsExactly(row(expected));
    }

    @Test
    void errorsAndMissingResultsAreNeverData() throws IOException {
        TableFile error = cell(new RawWorkbook(), "<c t='e'><f>NA()</f><v>#N/A</v></c>");
        assertUnreadable(error.read().get(0), 2, "#N/A", "'nulls'");
        assertThat(error.nulls("#N/A").read()).containsExactly(row((Object) null));
        assertUnreadable(cell(new RawWorkbook(), "<c><f>1+1</f><v/></c>").read().get(0), 2, "'=1+1'", "no result");
    }

    @Test
    void readsATableAnywhereOnItsSheet() throws IOException {
        String rows = textRow("Accounts") + textRow("", "") + textRow("", "id", "a", "b")
                + "<row r='7'><c r='B7'><v>1</v></c><c r='D7'><v>2</v></c></row><row r='8'><c r='B8' s='1'/></row>"
                + "<row r='9'><c r='B9'><v>3</v></c><c><v>4</v></c></row>"
                + "<row r='10'><c r='B10'><v>5</v></c><c r='AA10'><v>6</v></c></row>";
        TableFile file = new RawWorkbook().sheet("S", rows).save(folder);
        assertThat(file.names()).containsExactly("id", "a", "b");
        assertThat(file.read()).hasSize(3).startsWith(row("1", null, "2"), row("3", "4", null));
        assertUnreadable(file.read().get(2), 10, "column 27");
    }

    @Test
    void readsTheOnlySheetWithATable() throws IOException {
        RawWorkbook book = new RawWorkbook()
                .sheet("Empty", "")
                .sheet("Notes", textRow("Read me") + textRow("first"))
                .sheet("Lists", "hidden", textRow("x", "y") + textRow("p", "q"))
                .sheet("Data", TABLE);
        assertThat(book.save(folder).read()).containsExactly(row("1", "a"));
    }

    @Test
    void asksWhichOfSeveralTables() throws IOException {
        TableFile file = new RawWorkbook()
                .sheet("May", TABLE)
                .sheet("June", textRow("n", "v") + textRow("2", "b"))
                .save(folder);
        assertThatThrownBy(file::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("'sheet'", "May, June");
        assertThat(file.sheet("june").read()).containsExactly(row("2", "b"));
        assertThatThrownBy(file.sheet("Jun")::source).hasMessageContaining("Did you mean 'June'?");
    }

    @Test
    void sharedStringsPastTheHeapBudgetComeFromDisk() throws IOException {
        String padding = "\u00E9".repeat(2_000);
        String items = IntStream.range(0, 5_000)
                .mapToObj(index -> "<si><t>" + index + padding + "</t></si>")
                .collect(Collectors.joining());
        List<Integer> order = List.of(4_500, 0, 4_999, 4_400, 4_500);
        String rows = order.stream()
                .map(index -> "<row><c t='s'><v>" + index + "</v></c></row>")
                .collect(Collectors.joining());
        assertThat(new RawWorkbook()
                        .strings(items)
                        .sheet("S", textRow("v") + rows)
                        .save(folder)
                        .read())
                .isEqualTo(order.stream().map(index -> row(index + padding)).toList());
    }

    @Test
    void otherFilesAreNamedForWhatTheyAre() throws IOException {
        TableFile file = new TableFile(folder.resolve("book.xlsx"), new XlsxFormat());
        Files.write(file.path(), HexFormat.of().parseHex("d0cf11e0a1b11ae1"));
        assertThatThrownBy(file::source).isInstanceOf(ConfigException.class).hasMessageContaining("old .xls");
        Files.writeString(file.path(), "a,b\n1,2\n");
        assertThatThrownBy(file::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("not an xlsx workbook");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<c><v>1</c>", "<c t='s'><v>9</v></c>", "<c t='str'><v>&entity;</v></c>", "<c s='x'/>"})
    void damageIsAMessage(String cell) throws IOException {
        assertThatThrownBy(cell(new RawWorkbook(), cell)::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("is damaged");
    }

    @Test
    void refusesWhatIsPastTheLimits() throws IOException {
        assertThatThrownBy(cell(new RawWorkbook(), "<c r='ZZZZZZZZ2'/>")::source)
                .hasMessageContaining("limit of 16384");
        assertThatThrownBy(cell(new RawWorkbook(), " ".repeat(65 << 20))::source)
                .hasMessageContaining("500 times");
        RawWorkbook repeating = new RawWorkbook().strings("<si><t>" + "x".repeat(30_000) + "</t></si>");
        assertThatThrownBy(cell(repeating, "<c t='s'><v>0</v></c>".repeat(1_000))::source)
                .hasMessageContaining("limit of 16 MB");
    }

    @Test
    void wideNotesAreSkippedAndAFirstRowOfDataIsNoHeader() throws IOException {
        String rows = textRow("Ann", "41") + textRow("Bo", "35");
        String notes = textRow("List of our staff", "kept by the office");
        assertThat(new RawWorkbook()
                        .sheet("S", notes + textRow("Name", "Age") + rows)
                        .save(folder)
                        .read())
                .containsExactly(row("Ann", "41"), row("Bo", "35"));
        assertThatThrownBy(new RawWorkbook().sheet("S", rows).save(folder)::source)
                .hasMessageContainingAll("looks like data", "'columns'");
    }
}
