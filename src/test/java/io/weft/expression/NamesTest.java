package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
    private static final Scope KEYED =
            Sample.SCOPE.withKeys(List.of(Sample.compile("t.name"), Sample.compile("t.seven + 1")));

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            order.date                       => 2024-01-31
            ORDER.Date + 1                   => 2024-02-01
            order.user || order."first name" => annZoë
            "order" . "USER"                 => ann
            t.2024 + .5                      => 1.5
            t.address.geo.lat                => 59.9
            (t.address).city                 => Oslo
            absent.address.geo.lat           => NULL
            t._matched                       => true
            NOT absent._MATCHED              => true
            _key[1]                          => a😀b
            _KEY[2] * 2                      => 16
            t.two /* it's */ + 1 -- or "so   => 3
            """)
    void resolve(String text, String value) {
        assertThat(Sample.value(Expressions.compile(text, KEYED), Sample.FRAME)).isEqualTo(value);
    }

    @Test
    void letterCaseCountsOnlyWhereItMust() {
        RecordType type = RecordType.of(new Field("id", Type.INT), new Field("ID", Type.VARCHAR));
        Scope scope = Scope.of(new Scope.Pipe("t", 0, type, List.of()));
        assertThat(Expressions.compile("t.id + 1", scope).type()).isEqualTo(Type.INT);
        assertThat(Expressions.compile("t.ID", scope).type()).isEqualTo(Type.VARCHAR);
        assertThat(Sample.refusal("t.Id", scope)).hasMessageContaining("Did you mean");
    }

    @Test
    void plainReadsComeBackAsTheyAre() {
        assertThat(Sample.compile(" t.\"first name\" ")).isInstanceOf(FieldRead.class);
        assertThat(Sample.compile("(t.name)")).isInstanceOf(FieldRead.class);
        assertThat(Expressions.compile("_key[2]", KEYED)).isSameAs(KEYED.keys().get(1));
    }

    @Test
    void pathsAreUnquoted() {
        assertThat(Expressions.path("order.\"line \"\"items\"\"\".x"))
                .contains(List.of("order", "line \"items\"", "x"));
        assertThat(Expressions.path("line")).contains(List.of("line"));
        assertThat(Stream.of("", "a.", "a + b", "a.b[1]", "'a'").map(Expressions::path))
                .allMatch(Optional::isEmpty);
    }

    @Test
    void anElementHasItsWholePathAndItsLastName() {
        Type item = ((Type.ArrayOf) Sample.compile("t.items").type()).element();
        Scope scope = Sample.SCOPE
                .with(new Scope.Element(List.of("order", "items"), 3, item))
                .with(new Scope.Element(List.of("items", "sizes"), 4, Type.INT));
        Frame frame = Sample.FRAME
                .with(3, new Object[] {new Object[] {"z", List.of(8)}})
                .with(4, new Object[] {8});
        assertThat(Stream.of("items.sku", "ORDER.items.sku", "sizes", "items.sizes + 1", "order.items.sizes * sizes")
                        .map(text -> Expressions.compile(text, scope).evaluate(frame)))
                .containsExactly("z", "z", 8, 9, 64);
        assertThat(Expressions.compile("t.items", scope)).isInstanceOf(FieldRead.class);
        assertThat(Expressions.compile("sizes", scope).uses())
                .isEqualTo(Sample.compile("order.items").uses());
    }

    @Test
    void usesAreExact() {
        assertThat(Expressions.compile("CASE WHEN absent._matched THEN t.two ELSE _key[2] END", KEYED)
                        .uses())
                .containsExactlyInAnyOrder(new FieldUse(1, FieldUse.PRESENCE), new FieldUse(0, 1), new FieldUse(0, 0));
        assertThat(Sample.compile("1 + 2").uses()).isEmpty();
    }

    @Test
    void identityIgnoresSpellingAndNothingElse() {
        assertThat(Sample.compile("coalesce(T.\"TWO\",1)+ 2").identity())
                .isEqualTo(Sample.compile("(COALESCE(t.two, 1) + 2)").identity());
        assertThat(Stream.of(
                                "t.name || 'a'",
                                "t.name || 'A'",
                                "'NULL'",
                                "NULL",
                                "1",
                                "'1'",
                                "1.0",
                                "1.00",
                                "CAST(t.name AS CHAR(5))",
                                "CAST(t.name AS VARCHAR(5))",
                                "TRY_CAST(t.name AS VARCHAR(5))",
                                "t.name IN ('a', 'b')",
                                "t.name IN ('a'', VARCHAR ''b')")
                        .map(text -> Sample.compile(text).identity()))
                .doesNotHaveDuplicates();
    }

    @Test
    void conjunctsSplitOnlyTheTopLevelAnd() {
        assertThat(Sample.compile("t.flag AND (t.two > 1 AND (t.flag OR absent.flag))")
                        .conjuncts())
                .extracting(Expression::identity)
                .isEqualTo(Stream.of("t.flag", "t.two > 1", "t.flag OR absent.flag")
                        .map(text -> Sample.compile(text).identity())
                        .toList());
        assertThat(Sample.compile("NOT (t.flag AND absent.flag)").conjuncts()).hasSize(1);
    }
}
