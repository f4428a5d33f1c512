package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.bytes;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.frame;
import static io.weft.format.message.TopicFixtures.framed;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.read;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.Format;
import io.weft.format.Limits;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.catalog.MessageFormats;
import io.weft.format.json.JsonText;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonMessagesTest {
    private final MessageFormats formats = withoutRegistry();
    private final MessageSource source = formats.source(topic(
            Format.JSON,
            null,
            new Field("n", Type.INT),
            new Field("id", Type.BIGINT),
            new Field("code", Type.VARCHAR),
            new Field("sum", new Type.Decimal(22, 2))));

    @Test
    void readsNumbersExactlyAndNamesInAnyCase() {
        assertThat(read(
                        source,
                        bytes("{'N':'12','id':9007199254740993,'code':1.50,'sum':12345678901234567890.1,'x':[{}]}")))
                .isEqualTo("{'n':12,'id':9007199254740993,'code':'1.50','sum':12345678901234567890.10}");
        assertThat(read(source, bytes("\uFEFF {'ID':1,'id':2,'Id':3,'code':{'a': [1.0, 'é']}}\n")))
                .isEqualTo("{'n':null,'id':2,'code':'{\\'a\\':[1.0,\\'é\\']}','sum':null}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "7",
                "{broken",
                "{'n':1} x",
                "{'n':1}{}",
                "{'n':1,'n':1}",
                "{'n':null,'n':1}",
                "{'n':1.5}",
                "{'n':2147483648}",
                "{'n':true}",
                "{'n':[1]}",
                "{'n':''}",
                "{'id':9223372036854775808}",
                "{'sum':0.001}",
                "{'sum':1e999999999}",
                "{'sum':1e99999999999}",
                "{'code':'\\ud800'}",
                "{'n':NaN}",
                "{'n':01}",
                "{'x':[1,}"
            })
    void refusesWhatItCannotReadExactly(String message) {
        assertThatThrownBy(() -> read(source, bytes(message)))
                .isInstanceOf(BadValueException.class)
                .hasMessageNotContaining("`");
    }

    @Test
    void refusesBytesThatAreNotUtf8() {
        byte[] overlong = bytes("{'code':'ab'}");
        overlong[9] = (byte) 0xC0;
        overlong[10] = (byte) 0xAF;
        assertThatThrownBy(() -> read(source, overlong)).hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> read(source, "{}".getBytes(StandardCharsets.UTF_16LE)))
                .isInstanceOf(BadValueException.class);
    }

    @Test
    void refusesPastItsLimits() {
        assertThatThrownBy(() -> read(source, bytes("{'x':" + "[".repeat(100_000))))
                .hasMessageContaining("limit");
        assertThatThrownBy(() -> read(source, new byte[Limits.RECORD_BYTES + 1]))
                .hasMessageContaining("limit");
    }

    @Test
    void leavesUnusedFieldsUnread() {
        assertThat(source.decoder(Projection.of(Set.of(1)))
                        .decode(bytes("{'n':'x','n':2,'id':5}"))
                        .values())
                .containsExactly(null, 5L, null, null);
    }

    @Test
    void needsItsFieldsDeclared() {
        assertThatThrownBy(() -> formats.source(topic(Format.JSON, null)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("job.yaml:3:5", "'types'", "'schema'");
    }

    @Test
    void takesDefaultsAliasesUnitsAndUnionsFromASchema() {
        MessageSettings settings = topic(
                Format.JSON,
                record(
                        "R",
                        "a 'int','default':7",
                        "b 'string','aliases':['old']",
                        "at " + logical("long", "timestamp-millis"),
                        "v ['string','long','double']"),
                new Field("a", Type.VARCHAR));
        MessageSource pipe = formats.source(settings);
        Object[] row = all(pipe).decode(bytes("{'old':'x','at':1500,'v':12}")).values();
        assertThat(row).containsExactly("7", "x", Instant.ofEpochMilli(1500), new Object[] {null, 12L, null});
        assertThat(formats.encoder(settings, pipe.type()).encode(row))
                .isEqualTo(bytes("{'a':'7','b':'x','at':'1970-01-01T00:00:01.500Z','v':12}"));
    }

    @Test
    void writesPlainDecimalsAndIsoTimes() {
        RecordType type = RecordType.of(
                new Field("d", Type.DECIMAL),
                new Field("t", Type.TIMESTAMP),
                new Field("r", Type.REAL),
                new Field("a", new Type.ArrayOf(new Type.MapOf(Type.VARCHAR))));
        Object[] row = {
            new BigDecimal("1E-9"), LocalDateTime.of(2024, 1, 2, 3, 4), 0.1f, Arrays.asList(Map.of("k", "😀"), null)
        };
        byte[] json = formats.encoder(topic(Format.JSON, null), type).encode(row);
        assertThat(json).isEqualTo(bytes("{'d':0.000000001,'t':'2024-01-02T03:04:00','r':0.1,'a':[{'k':'😀'},null]}"));
        assertThat((Object[]) JsonText.read(new String(json, UTF_8), type)).isEqualTo(row);
    }

    @Test
    void holdsAnOutputToItsSchema() {
        MessageEncoder encoder = formats.encoder(
                topic(Format.JSON, record("R", "kind 'string','default':'x'", "sum " + decimal(5, 2))),
                RecordType.of(new Field("SUM", Type.DECIMAL)));
        assertThat(encoder.encode(new Object[] {new BigDecimal("1.5")})).isEqualTo(bytes("{'kind':'x','sum':1.50}"));
        assertThatThrownBy(() -> encoder.encode(new Object[] {new BigDecimal("1.555")}))
                .hasMessageContainingAll("sum", "1.555");
        assertThatThrownBy(() -> encoder.encode(new Object[1])).hasMessageContaining("null");
    }

    @Test
    void readsFramedJsonOnlyWhenAsked() {
        MessageSettings settings = topic(Format.JSON, null, new Field("n", Type.INT));
        byte[] message = frame(3, bytes("{'n':1}"));
        assertThat(read(formats.source(framed(settings, MessageSettings.Framing.CONFLUENT)), message))
                .isEqualTo("{'n':1}");
        assertThatThrownBy(() -> read(formats.source(settings), message)).hasMessageContaining("framing");
    }
}
