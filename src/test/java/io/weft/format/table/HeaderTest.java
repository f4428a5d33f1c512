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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "List of our staff,,,\nkept by the front office,,,draft\nask,before,,sharing\n",
                "Exported by finance,do not edit,internal use only,see the notes\n",
                "Exported,2024-01-31,by,Ann\n",
                "Who they are,,When they came,\n",
                "This file lists staff, their teams, their ages, and when they came, as of March\n"
            })
    void findsTheHeaderBelowWideNotes(String notes) throws IOException {
        TableFile file =
                csv(folder, notes + "Name,Team,Age,Started\nAnn,Sales,41,2020-01-06\nBo,Stores,35,2021-03-01\n");
        assertThat(file.names()).containsExactly("Name", "Team", "Age", "Started");
        assertThat(file.read())
                .containsExactly(row("Ann", "Sales", "41", "2020-01-06"), row("Bo", "Stores", "35", "2021-03-01"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Confidential,Draft,Internal\nWho,Score,Height\nAnn,3,180\nBo,4,170\n",
                "Status,Draft,Type,Internal\nName,Team,Age,Started\nAnn,Sales,41,2020-01-06\n",
                "Report,Sales\nName,Amount\nAnn,3\nBo,4\n",
                "Report name,Staff,Date,2024-01-01\nWho,Team,Score,Started\nAnn,Sales,41,2020-01-06\n",
                "Staff list,kept by the office,draft\nName,Team,City\nAnn,Sales,Oslo\nBo,Stores,Rome\n",
                "Birds of the north,,draft\nBird,Habitat,Call\nRobin,Woods,Trill\nGull,Coast,Cry\n",
                "People by country,source UN,draft\nLand,2020,2021\nNorway,5300000,5400000\nMali,20,21\n",
                "made by hand,do not edit this\nn,who\n1,Ann\n2,Bo\n",
                ",First half,,Second half,\nShop,Sold,Cost,Sold,Cost\nOslo,1,2,3,4\nRome,5,6,7,8\n"
            })
    void asksWhenWideNotesMayBeTheHeader(String content) throws IOException {
        TableFile file = csv(folder, content);
        assertThatThrownBy(file::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("line 1", "line 2", "'headerLine'");
        assertThat(file.headerLine(2).read()).hasSize((int) content.lines().count() - 2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,Ann,Oslo\n2,Bo,Rome\n",
                "1,Ann,Oslo\n",
                "Ann,41,2020-01-06\nBo,35,2021-03-01\n",
                "Ann;Oslo;1,5\nBo;Rome;2,25\n",
                "Ann,NA,2020-01-06\nBo,35,2021-03-01\n",
                "Ann,ann@example.com\nBo,bo@example.com\n",
                "Ann,true\nBo,false\n",
                "A1,Ann\nA2,Bo\nA3,Cy\n",
                "SKU-001,Pen\nINK-204,Ink\n",
                "Ann,3 Apr 2024\nBo,15 May 2023\n",
                "Ann,Sales,Oslo\nBo,Stores,Rome\nCy,Sales,Bern\n",
                "Ann,1987,2003\nBo,1990,2011\n",
                "2001,Ann\n17,Bo\n",
                "1,2,3\n4,5,6\n",
                "Ann,10,20,30\nBo,11,25,31\n",
                "7,Area code,12.50\n8,Fee,3.00\n",
                "1,12 Main St,Flat 2\n2,5 High Road West,Top floor 3\n",
                "0f8fad5b-d9cb-469f-a165-70867728950e,Ann\n7c9e6679-7425-40de-944b-e07fc1f90ae7,Bo\n",
                "17\n18\n"
            })
    void asksWhenTheFirstRowIsPlainlyData(String content) throws IOException {
        TableFile file = csv(folder, content);
        assertThatThrownBy(file::source)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("line 1", "'columns'", "'headerLine'");
        assertThat(file.headerLine(1).read()).hasSize((int) content.lines().count() - 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "who,city\nAnn,Oslo\nBo,Oslo\n",
                "Land,2020,2021\nNorway,5300,5400\nMali,2010,21\nPeru,33,34\n",
                "Land,2020\nNorway,5300000\n",
                "country,2019,2020\nNorway,1987,2003\n",
                "2020,2021,2022\n1.5,2.5,3.5\n",
                "shop,2024-01,2024-02\nOslo,1,2\n",
                "shop,202401,202402\nOslo,1,2\n",
                "shop,31.01.2024,29.02.2024\nOslo,1,2\n",
                "town,0-4,5-9\nOslo,100,200\n",
                "0,1,2\n0.5,0.1,0.7\n",
                "shop,1,2,3\nOslo,7,1,9\n",
                "size,10,20,50\nS,1,2,3\n",
                "q1,q2\na1,b2\n",
                "x,y\nx,1\n",
                "name,type\nname,string\nid,int\n",
                "Field in the file,What it means\nid,the key of a row\nname,who it is\n",
                "who,weight,height\n,kg,cm\nAnn,60,170\n",
                "Time of day,Air temperature at 2 m\nhh:mm,\u00B0C\n09:00,4.5\n",
                "What is your name?,Where do you live?\nAnn,Oslo\nBo,Rome\n",
                "Name of the bird,Where it lives\nRobin,Woods\nGull,Coast\n",
                "id,name,score\nA,Ann,absent\nB,Bo,3\nC,Cy,4\n",
                "who,score\nAnn,3\nwho,score\nBo,4\n",
                "who,town\nAnn,Oslo\nwho,town\nBo,Rome\n",
                "Item,Amount\nAssets,\nCash,5\nStock,7\n",
                ",who,score\n0,Ann,3\n1,Bo,4\n"
            })
    void takesTheFirstRowOfAnOrdinaryTable(String content) throws IOException {
        assertThat(csv(folder, content).read()).hasSize((int) content.lines().count() - 1);
    }

    @Test
    void declaredNamesSettleEveryDoubt() throws IOException {
        assertThat(csv(folder, "Draft,Internal\nwho,town\nAnn,Oslo\n")
                        .type("who", Type.VARCHAR)
                        .type("town", Type.VARCHAR)
                        .read())
                .containsExactly(row("Ann", "Oslo"));
        assertThat(csv(folder, "A1,B1\nA2,B2\n").type("A1", Type.VARCHAR).read())
                .containsExactly(row("A2", "B2"));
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
