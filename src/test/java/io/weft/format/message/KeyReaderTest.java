package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.avro;
import static io.weft.format.message.TopicFixtures.bytes;
import static io.weft.format.message.TopicFixtures.frame;
import static io.weft.format.message.TopicFixtures.keyed;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Longs;
import io.weft.format.Change;
import io.weft.format.Format;
import io.weft.format.KeyReader;
import io.weft.format.MessageSettings;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.Retrier;
import io.weft.testing.FakeRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyReaderTest {
    private static final RecordType PIPE = RecordType.of(
            new Field("id", Type.BIGINT),
            new Field("code", Type.VARCHAR),
            new Field("day", Type.DATE),
            new Field("price", new Type.Decimal(12, 2)));
    private static final String INT_KEY = record("Key", "id 'int'");
    private static final String LONG_KEY = record("Key", "id 'long'");
    private static final Object NO = Change.UNAVAILABLE;

    private final KeyReader json = reader(withoutRegistry(), topic(Format.JSON, null));

    private static KeyReader reader(MessageFormats formats, MessageSettings settings) {
        return formats.keyDecoder(settings).reader(PIPE, 0);
    }

    private static KeyReader framed(FakeRegistry registry) {
        return reader(
                new MessageFormats(registry.settings(), Retrier.upTo(Duration.ofSeconds(20))),
                topic(Format.AVRO, null));
    }

    private static String wrapped(String fields, String payload) {
        return "{'schema':{'type':'struct','fields':[" + fields + "]},'payload':" + payload + "}";
    }

    private static String price(int scale) {
        return "{'field':'price','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'" + scale
                + "'}}";
    }

    private List<String> identities(String... keys) {
        return Stream.of(keys)
                .map(key -> new String(json.identity(bytes(key)), ISO_8859_1))
                .toList();
    }

    @Test
    void givesEqualValuesOneIdentity() {
        String narrow = wrapped("{'field':'id','type':'int32'}", "{'id':7}");
        assertThat(identities(
                        "7",
                        "'7'",
                        "{'id':7}",
                        " { 'ID' : 7.0 } ",
                        narrow,
                        narrow,
                        wrapped("{'field':'id','type':'int64'}", "{'id':7}"),
                        "{'payload':7,'schema':{'type':'int64'}}"))
                .containsOnly("7");
        String day = "{'field':'day','name':'io.debezium.time.Date'},";
        assertThat(Set.copyOf(identities(
                        "{'day':'2024-01-02','price':12.34}",
                        "{'price':'BNI=','day':19724,'added':null}",
                        wrapped(day + price(2), "{'day':19724,'price':'BNI='}"),
                        wrapped(day + price(3), "{'day':19724,'price':'MDQ='}"))))
                .hasSize(1);
    }

    @Test
    void keepsDifferentKeysApart() {
        assertThat(identities(
                        "{'id':1}",
                        "{'code':1}",
                        "{'other':1}",
                        "{'id':'01'}",
                        "{'id':1,'__dbz__physicalTableIdentifier':'a'}",
                        "{'id':1,'__dbz__physicalTableIdentifier':'b'}",
                        "{'a':'1','b':'23'}",
                        "{'a':'12','b':'3'}",
                        "{'a':{'b':1}}",
                        "{'a':[1]}",
                        "{'a':[1,null]}",
                        "{'id':1,'id':2}",
                        "{'id':9007199254740993}",
                        "{'id':9007199254740992}",
                        "{'schema':'a','payload':1}"))
                .doesNotHaveDuplicates();
    }

    @Test
    void leavesTextAsItIs() {
        for (String text : List.of("", "A1", "007", " 7", "{tenant}:7", "'7", "[1]", "null", "{'a':1e99999999999}")) {
            byte[] key = bytes(text);
            assertThat(json.identity(key)).as(text).isSameAs(key);
        }
        byte[] object = bytes("{'id':7}");
        assertThat(reader(withoutRegistry(), keyed(Format.TEXT, null)).identity(object))
                .isSameAs(object);
    }

    @Test
    void takesAWrappedNullForNoKey() {
        assertThat(json.identity(bytes("{'schema':null,'payload':null}"))).isNull();
    }

    @Test
    void refusesAKeyThatIsNotInTheStatedFormat() {
        KeyReader stated = reader(withoutRegistry(), keyed(Format.JSON, null));
        assertThatThrownBy(() -> stated.identity(bytes("A1")))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining("the Kafka key");
    }

    @Test
    void givesTheFieldsThatAKeyNames() {
        assertThat(json.fields(bytes(wrapped(price(3), "{'ID':7,'price':'MDQ=','day':19724,'other':1}"))))
                .containsExactly(7L, NO, LocalDate.of(2024, 1, 2), new BigDecimal("12.34"));
        assertThat(json.fields(bytes("{'id':'seven','code':null}"))).containsExactly(NO, null, NO, NO);
        assertThat(json.fields(bytes("Struct{id=7,code=a,b}"))).containsExactly(7L, "a,b", NO, NO);
        assertThat(json.fields(bytes("Struct{code=cn=a,ou=b}"))).containsOnly(NO);
        assertThat(json.fields(bytes("7"))).containsOnly(NO);
    }

    @Test
    void givesTheValueOfAPlainKey() {
        assertThat(json.value(bytes("7"), Type.INT)).isEqualTo(7);
        assertThat(json.value(bytes("{'schema':{'type':'string'},'payload':'A1'}"), Type.VARCHAR))
                .isEqualTo("A1");
        assertThat(json.value(bytes("A1"), Type.INT)).isNull();
        assertThat(json.value(bytes("{'id':7}"), Type.VARCHAR)).isNull();
        assertThat(json.value(Longs.toByteArray(7), Type.VARCHAR)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"t-key", "t-Key"})
    void readsFramedKeysInTheirOwnSchemas(String subject) throws IOException {
        try (FakeRegistry registry = FakeRegistry.start()) {
            KeyReader keys = framed(registry);
            for (String schema : List.of(INT_KEY, LONG_KEY)) {
                int id = registry.register(subject, schema);
                // The second key has eight bytes, as a long has.
                for (long number : List.of(7L, 100_000L)) {
                    byte[] key = frame(id, avro(schema, "{'id':" + number + "}"));
                    assertThat(keys.identity(key)).asString(UTF_8).isEqualTo(Long.toString(number));
                    assertThat(keys.fields(key)).containsExactly(number, NO, NO, NO);
                }
            }
        }
    }

    @Test
    void keepsLongsThatLookFramedAsBytes() throws IOException {
        try (FakeRegistry registry = FakeRegistry.start()) {
            registry.register("orders-key", INT_KEY);
            registry.register("payments-key", LONG_KEY);
            registry.register("names-value", "\"long\"");
            KeyReader keys = framed(registry);
            for (long id : List.of(0L, 1L, 2L, 3L, 4L, 1L << 25)) {
                byte[] key = Longs.toByteArray(id << 24 | 0x808001);
                assertThat(keys.identity(key)).isSameAs(key);
            }
        }
    }

    @Test
    void neverFallsBackToBytesBecauseOfTheRegistry() throws IOException {
        try (FakeRegistry registry = FakeRegistry.start()) {
            KeyReader keys = framed(registry);
            byte[] seven = avro(INT_KEY, "{'id':7}");
            int first = registry.register("t-key", INT_KEY);
            registry.denyNext(100);
            assertThatThrownBy(() -> keys.identity(frame(first, seven))).hasMessageContaining("neither schema");
            registry.denyNext(1);
            assertThat(keys.identity(frame(first, seven))).asString(UTF_8).isEqualTo("7");

            int second = registry.register("t-key", LONG_KEY);
            registry.denyNext(4);
            assertThat(keys.identity(frame(second, seven))).asString(UTF_8).isEqualTo("7");
            assertThatThrownBy(() -> keys.identity(frame(99, seven))).hasMessageContaining("schema 99");
        }
    }
}
