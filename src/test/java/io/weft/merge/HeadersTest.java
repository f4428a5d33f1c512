package io.weft.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.merge.InputRecord.Header;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reading the input's Kafka headers, and setting those of a topic output. */
class HeadersTest {
    private static final Header BINARY = new Header("binary", new byte[] {(byte) 0xFF});

    @TempDir
    private Path folder;

    private static Header header(String name, String value) {
        return new Header(name, MergeFixture.bytes(value));
    }

    /** Describes each message, and then each header that the output gave it. */
    private List<String> merge(String output, String value, Header... headers) {
        try (MergeFixture fixture = new MergeFixture(folder, """
                name: job
                input: {name: t, topic: in, types: {id: INT, note: VARCHAR, tags: ARRAY<INT>}}
                references: {r: {topic: r, types: {id: INT, name: VARCHAR}, match: {id: t.id}}}
                outputs:
                  out: {topic: out, %s}
                """.formatted(output))) {
            fixture.addRows(0, "{'id':2,'name':'Zoë'}");
            InputRecord record = new InputRecord(
                    MergeFixture.bytes("{'id':2}"), MergeFixture.bytes(value), List.of(headers), "in", 0, 0, 0);
            return fixture.merger(false).merge(List.of(record), null).outcomes().get(0).messages().stream()
                    .flatMap(message -> Stream.concat(
                            Stream.of(fixture.describe(message)),
                            Stream.ofNullable(message.headers())
                                    .flatMap(List::stream)
                                    .map(header -> header.name() + ": " + MergeFixture.text(header.value()))))
                    .toList();
        }
    }

    @Test
    void aHeaderIsItsLastValueAndIsNullIfItHasNone() {
        String output = "fields: {h: \"_record.headers['h']\"}";
        assertThat(merge(output, "{}", header("h", "1"), BINARY, header("h", "é")))
                .containsExactly("{'id':2}={'h':'é'}");
        assertThat(merge(output, "{}", header("h", "1"), header("h", null))).containsExactly("{'id':2}={'h':null}");
        assertThat(merge(output, "{}", header("H", "1"))).containsExactly("{'id':2}={'h':null}");
        assertThat(merge("fields: {all: _record.headers}", "{}", header("a", "1"), header("b", null)))
                .containsExactly("{'id':2}={'all':{'a':'1'}}");
    }

    @Test
    void aBinaryHeaderRejectsOnlyARecordThatReadsIt() {
        for (String read : List.of("_record.headers['binary']", "_record.headers")) {
            assertThat(merge("fields: {h: \"" + read + "\"}", "{}", BINARY))
                    .singleElement()
                    .asString()
                    .startsWith("reject out")
                    .contains("the header 'binary' is not UTF-8 text");
        }
        assertThat(merge("copy: [_record]", "{}", BINARY))
                .singleElement()
                .asString()
                .contains("'offset':0");
    }

    @Test
    void anOutputReplacesAndRemovesTheHeadersThatItNames() {
        assertThat(merge(
                        "fields: {id: t.id}, headers: {a: r.name, b: null, c: t.note, n: t.id * 2, raw: \"x'4142'\"}",
                        "{'id':2}",
                        header("a", "1"),
                        header("kept", "1"),
                        header("a", "2"),
                        header("b", "1"),
                        header("c", "1"),
                        header("kept", "2")))
                .containsExactly("{'id':2}={'id':2}", "kept: 1", "kept: 2", "a: Zoë", "n: 4", "raw: AB");
    }

    @Test
    void aTombstoneGetsOnlyTheHeadersThatADeleteTells() {
        assertThat(merge("""
                        fields: {id: t.id}, headers: {id: t.id, from: "'weft'", secret: null, \
                        note: "COALESCE(t.note, 'none')", name: "COALESCE(r.name, 'none')", copy: "_record.headers['kept']"}""", null, header("secret", "1"), header("note", "1"), header("kept", "1")))
                .containsExactly("{'id':2}=null", "kept: 1", "id: 2", "from: weft", "copy: 1");
    }

    @Test
    void theSizeLimitCountsTheHeadersThatAreSent() {
        String large = "x".repeat(1 << 20);
        assertThat(merge("fields: {id: t.id}, headers: {h: t.note}", "{'note':'" + large + "'}"))
                .singleElement()
                .asString()
                .contains("too large for the limit");
        assertThat(merge("fields: {id: t.id}, headers: {h: null}", "{}", header("h", large)))
                .containsExactly("{'id':2}={'id':null}");
    }

    @Test
    void aHeaderThatFailsRejectsItsRecordAndANestedOneIsAMistake() {
        assertThat(merge("fields: {id: t.id}, headers: {h: 1 / t.id}", "{'id':0}"))
                .singleElement()
                .asString()
                .startsWith("reject out: the header 'h'");
        assertThatThrownBy(() -> merge("fields: {id: t.id}, headers: {h: t.tags}", "{}"))
                .hasMessageContaining("A header holds one plain value");
    }
}
