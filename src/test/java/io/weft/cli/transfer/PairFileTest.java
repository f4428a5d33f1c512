package io.weft.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.connector.xref.ListRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PairFileTest {
    private static final List<ListRecord.Entry> AWKWARD = List.of(
            ListRecord.Entry.of("007", "1e3"),
            ListRecord.Entry.of("a|b", "=SUM(A1)"),
            ListRecord.Entry.of(" Zoë ", "two\nlines, \"quoted\""),
            ListRecord.Entry.of("NULL", "'=x"));

    @TempDir
    private Path folder;

    private PairFile file(String name, String list) {
        return PairFile.of(folder.resolve(name), list, UTF_8);
    }

    private List<ListRecord.Entry> read(String name, String list) throws IOException {
        List<ListRecord.Entry> pairs = new ArrayList<>();
        file(name, list).read((pair, progress) -> pairs.add(pair));
        return pairs;
    }

    private void edit(String... statements) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("x.db"));
                Statement statement = database.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"x.csv", "x.tsv", "x.jsonl", "x.avro", "x.xlsx", "what? 100% #1.db"})
    void everyIdComesBackAsItWas(String name) throws IOException {
        file(name, "people").write(AWKWARD);

        assertThat(folder.resolve(name)).exists();
        assertThat(read(name, "people")).isEqualTo(AWKWARD);
    }

    @Test
    void anIdsFileMayBeEditedByHand() throws IOException {
        Files.writeString(folder.resolve("x.ids"), "\uFEFF007|A\r\n \r\n\r\n7 |\tB b\u00A0\r\uFEFF007|C");

        assertThat(read("x.ids", "people"))
                .containsExactly(
                        ListRecord.Entry.of("007", "A"),
                        ListRecord.Entry.of("7", "B b"),
                        ListRecord.Entry.of("007", "C"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a|b|c", "a|", " |b", "a\0|\0b"})
    void aBadLineIsNamed(String line) throws IOException {
        Files.writeString(folder.resolve("x.ids"), "1|2\n\n" + line + "\n");

        assertThatThrownBy(() -> read("x.ids", "people")).hasMessageContaining("x.ids, line 3: ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a|b", "a\nb", "a\r", " a", "\uFEFFa"})
    void anIdThatIdsCannotSpellIsRefusedAndTheFileStays(String id) throws IOException {
        Path path = Files.writeString(folder.resolve("x.ids"), "1|2\n");

        assertThatThrownBy(() -> file("x.ids", "people").write(List.of(ListRecord.Entry.of("a", id))))
                .hasMessageContaining("cannot spell");
        assertThat(path).hasContent("1|2");
    }

    @Test
    void aTableWithoutTheHeaderLosesNoRow() throws IOException {
        Files.writeString(folder.resolve("x.csv"), "1,a\n2,b\n");

        assertThatThrownBy(() -> read("x.csv", "people")).hasMessageContaining("old_id and new_id");
    }

    @Test
    void aSqliteFileHoldsSeveralListsAndTakesEdits() throws Exception {
        file("x.db", "people").write(List.of(ListRecord.Entry.of("gone", "x")));
        file("x.db", "firms").write(AWKWARD);
        file("x.db", "people").write(List.of(ListRecord.Entry.of("1", "a")));
        edit("INSERT INTO xref VALUES ('people', 2, 30)");

        assertThat(read("x.db", "people"))
                .containsExactly(ListRecord.Entry.of("1", "a"), ListRecord.Entry.of("2", "30"));
        assertThat(read("x.db", "firms")).isEqualTo(AWKWARD);
        assertThatThrownBy(() -> read("x.db", "poeple")).hasMessageContaining("only of firms, people");
    }

    @Test
    void aHandMadeTableOfNumbersIsReadButNotWritten() throws Exception {
        edit(
                "CREATE TABLE xref (list, old_id INTEGER, new_id REAL)",
                "INSERT INTO xref VALUES ('people', 7, 20), ('people', 7, 1.5)");

        assertThat(read("x.db", "people"))
                .containsExactly(ListRecord.Entry.of("7", "20"), ListRecord.Entry.of("7", "1.5"));
        assertThatThrownBy(() -> file("x.db", "people").write(AWKWARD)).hasMessageContaining("007");
    }
}
