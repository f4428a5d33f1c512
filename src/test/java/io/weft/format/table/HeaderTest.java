package io.weft.format.table;

import static io.weft.format.table.TableFile.assertUnreadable;
import static io.weft.format.table.TableFile.csv;
import static io.weft.format.table.TableFile.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Accounts\n",
                "Accounts for March\n\n",
                "Accounts,,\n,,\n",
                ",Accounts,\n",
                "\n\n",
                "Accounts, March 2024\n\n",
                "Report\nExported,2024-01-31\nBy,Ann\n\n",
                "Report,Sales,\nExported,2024-01-31,\n",
                "# made by a script, by hand, twice\n",
                "\"Two\nlines\"\n",
                "\"Big\" report\n"
            })
    void findsTheHeaderBelow(String above) throws IOException {
        TableFile file = csv(folder, above + "n,who,city\n1,Ann,Oslo\n2,Bo,Rome\n");
        assertThat(file.names()).containsExactly("n", "who", "city");
        assertThat(file.read()).containsExactly(row("1", "Ann", "Oslo"), row("2", "Bo", "Rome"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Our people\n\nwho,city\n", "People\nname,city\n", "People of 2024\nwho,city\n"})
    void findsTheHeaderOfTextBelowATitle(String head) throws IOException {
        assertThat(csv(folder, head + "Ann,Oslo\n").read()).containsExactly(row("Ann", "Oslo"));
    }

    @Test
    void findsOneColumnBelowATitle() throws IOException {
        assertThat(csv(folder, "Accounts for March\n\nid\nA\nB\n").read()).containsExactly(row("A"), row("B"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "who\nAnn,Oslo\nBo,Rome\n",
                "id\n1,a\n2,b\n",
                "full name\nLee, Ann\nRay, Bo\n",
                "amount\n1,5\n2,5\n",
                "id\n\nA,x\nB,y\n",
                "id\nA,none\nB,3\n"
            })
    void asksWhenOneCellMayBeATitleOrAHeader(String content) throws IOException {
        assertThatThrownBy(csv(folder, content)::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("line 1", "'headerLine'", "'delimiter'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id,name\n1,a,x\n2,b,y\n", "id,name\nA,a,x\nB,b,y\n", "id,name\nA,a,none\nB,b,3\n"})
    void aShortHeaderSwallowsNoRow(String content) throws IOException {
        List<Object> records = csv(folder, content).read();
        assertThat(records).hasSize(2);
        assertUnreadable(records.get(0), 2, "3 cells", "line 1 has 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"k,v\nname,type,code\n1,2\n3,4\n", "k\nname,type\n1\n3\n"})
    void oneWideFirstRowIsNoHeader(String content) throws IOException {
        List<Object> records = csv(folder, content).read();
        assertThat(records).hasSize(3).filteredOn(List.class::isInstance).hasSize(2);
        assertUnreadable(records.get(0), 2, "cells");
    }

    @Test
    void aRowThatIsWiderThanTheHeaderBelowATitleStaysData() throws IOException {
        assertThat(csv(folder, "Accounts for March\n\nid,name,\nA,a,none\nB,b,3\n")
                        .read())
                .containsExactly(row("A", "a", "none"), row("B", "b", "3"));
    }

    @Test
    void aBlankRowBelowTheHeaderDoesNotMakeItATitle() throws IOException {
        assertThat(csv(folder, "who,total\n\nAnn,none\nBo,3\n").read())
                .containsExactly(row("Ann", "none"), row("Bo", "3"));
    }

    @Test
    void headerLineDecides() throws IOException {
        assertThat(csv(folder, "People\nwho,city\nAnn,Oslo\n").headerLine(2).read())
                .containsExactly(row("Ann", "Oslo"));
        assertThatThrownBy(csv(folder, "a\n\nb\n").headerLine(2)::source).hasMessageContaining("starts on line 3");
        assertThatThrownBy(csv(folder, "a\n").headerLine(9)::source).hasMessageContaining("ends before");
    }

    @Test
    void declaredNamesDecide() throws IOException {
        assertThat(csv(folder, "People\nwho,city\nAnn,Oslo\n")
                        .type("who", Type.VARCHAR)
                        .read())
                .containsExactly(row("Ann", "Oslo"));
    }

    @Test
    void columnsNameAFileWithNoHeaderOrReplaceOne() throws IOException {
        assertThat(csv(folder, "1;a\n2;b\n").columns("n", "v").read()).containsExactly(row("1", "a"), row("2", "b"));
        assertThat(csv(folder, "N,V\n1,a\n").columns("n", "v").read()).containsExactly(row("1", "a"));
        assertThat(csv(folder, "x,y\n1,a\n").columns("n", "v").headerLine(1).read())
                .containsExactly(row("1", "a"));
        assertUnreadable(csv(folder, "1,a,b\n").columns("n", "v").read().get(0), 1, "'columns' has 2");
    }

    @Test
    void namesAreTidiedAndMadeDistinct() throws IOException {
        assertThat(csv(folder, ", a\u00A0,a,a_2,A,\"Unit\nprice\",,\n0,1,2,3,4,5,,\n")
                        .names())
                .containsExactly("column_1", "a", "a_3", "a_2", "A", "Unit price");
    }

    @Test
    void aValueInAColumnWithNoNameIsNotLost() throws IOException {
        List<Object> records =
                csv(folder, "a,b,\n" + "1,2,\n".repeat(300) + "1,2,note\n").read();
        assertUnreadable(records.get(300), 302, "'note'", "column 3");
    }

    @Test
    void aFileWithNoRowsHasNoRecords() throws IOException {
        assertThat(csv(folder, "a;b").names()).containsExactly("a", "b");
        assertThat(csv(folder, "a;b").read()).isEmpty();
        assertThat(csv(folder, "").read()).isEmpty();
        assertThat(csv(folder, "\uFEFF\r\n").type("n", Type.INT).names()).containsExactly("n");
    }
}
