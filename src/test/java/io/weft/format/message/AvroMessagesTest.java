package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.avro;
import static io.weft.format.message.TopicFixtures.bytes;
import static io.weft.format.message.TopicFixtures.changes;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.frame;
import static io.weft.format.message.TopicFixtures.framed;
import static io.weft.format.message.TopicFixtures.json;
import static io.weft.format.message.TopicFixtures.keyed;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.read;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.Format;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AvroMessagesTest {
    private final MessageFormats formats = withoutRegistry();

    static Stream<String[]> values() {
        return Stream.of(
                new String[] {"'long'", "-9223372036854775808", "-9223372036854775808"},
                new String[] {"'float'", "0.1", "0.1"},
                new String[] {"['string','null']", "{'string':'Zoë?'}", "'Zoë?'"},
                new String[] {"'null'", "null", "null"},
                new String[] {"{'type':'enum','name':'E','symbols':['A','B']}", "'B'", "'B'"},
                new String[] {"{'type':'fixed','name':'F','size':2}", "'ab'", "'YWI='"},
                new String[] {decimal(4, 2), "'\\u00ff\\u0000'", "-2.56"},
                new String[] {
                    "{'type':'fixed','name':'F','size':3,'logicalType':'decimal','precision':6,'scale':1}",
                    "'\\u00ff\\u00ff\\u00fe'",
                    "-0.2"
                },
                new String[] {logical("bytes", "big-decimal"), "'\\u0002\\u007b\\u0004'", "1.23"},
                new String[] {logical("int", "date"), "-1", "'1969-12-31'"},
                new String[] {logical("int", "time-millis"), "1", "'00:00:00.001'"},
                new String[] {logical("long", "time-micros"), "1", "'00:00:00.000001'"},
                new String[] {logical("long", "timestamp-micros"), "-1", "'1969-12-31T23:59:59.999999Z'"},
                new String[] {
                    logical("long", "timestamp-nanos"), "-9223372036854775808", "'1677-09-21T00:12:43.145224192Z'"
                },
                new String[] {logical("long", "local-timestamp-millis"), "1000", "'1970-01-01T00:00:01'"},
                new String[] {logical("long", "unheard-of"), "5", "5"},
                new String[] {
                    "{'type':'fixed','name':'F','size':16,'logicalType':'uuid'}",
                    "'aaaabbbbccccdddd'",
                    "'61616161-6262-6262-6363-636364646464'"
                },
                new String[] {
                    "{'type':'fixed','name':'F','size':12,'logicalType':'duration'}",
                    "'\\u0001\\u0000\\u0000\\u0000\\u0002\\u0000\\u0000\\u0000\\u00ff\\u00ff\\u00ff\\u00ff'",
                    "{'months':1,'days':2,'milliseconds':4294967295}"
                },
                new String[] {
                    "{'type':'array','items':{'type':'map','values':['null','int']}}",
                    "[{'a':null},{}]",
                    "[{'a':null},{}]"
                },
                new String[] {
                    "['null','int'," + record("P", "x 'int'") + "]", "{'P':{'x':3}}", "{'int':null,'P':{'x':3}}"
                },
                new String[] {"['null','R']", "{'R':{'v':null,'end':1}}", "'{\\'v\\':null,\\'end\\':1}'"});
    }

    @ParameterizedTest
    @MethodSource("values")
    void readsSkipsAndWritesWhatAvroWrites(String type, String written, String expected) {
        String schema = record("R", "v " + type, "end 'int'");
        MessageSettings settings = topic(Format.AVRO, schema);
        MessageSource source = formats.source(settings);
        byte[] message = avro(schema, "{'v':" + written + ",'end':9}");

        assertThat(read(source, message)).isEqualTo("{'v':" + expected + ",'end':9}");
        assertThat(source.decoder(Projection.of(Set.of(1))).decode(message).values())
                .containsExactly(null, 9);
        assertThat(formats.encoder(settings, source.type())
                        .encode(all(source).decode(message).values()))
                .isEqualTo(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'string'|feffffff0f|length",
                "'string'|01|length",
                "'string'|02ff|UTF-8",
                "'string'|026100|follow",
                "'long'|80|early",
                "'long'|8000|malformed",
                "'int'|8080808020|int",
                "'boolean'|02|boolean",
                "['null','int']|04|choices",
                "{'type':'array','items':'null'}|feffffffffffffff7f|limit",
                "{'type':'array','items':'long'}|80897a02|early",
                "{'type':'int','logicalType':'time-millis'}|01|range",
                "{'type':'map','values':'null'}|040261026100|repeated",
                "{'type':'bytes','logicalType':'decimal','precision':2}|0264|digits"
            })
    void refusesMalformedBytes(String type, String hex, String reason) {
        MessageSource source = formats.source(topic(Format.AVRO, record("R", "v " + type)));
        assertThatThrownBy(() -> read(source, HexFormat.of().parseHex(hex)))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesEndlessNesting() {
        byte[] chain = new byte[100_000];
        Arrays.fill(chain, (byte) 2);
        assertThatThrownBy(() -> read(formats.source(topic(Format.AVRO, record("R", "next ['null','R']"))), chain))
                .hasMessageContaining("limit");
    }

    @Test
    void neverReadsFramedBytesAsBare() {
        String schema = record("R", "a 'int'", "b 'int'", "c 'int'", "d 'int'", "e 'string'");
        MessageSettings settings = topic(Format.AVRO, schema);
        byte[] payload = avro(schema, "{'a':1,'b':2,'c':3,'d':4,'e':''}");
        for (int id = 1; id < 300; id++) {
            byte[] message = frame(id, payload);
            assertThatThrownBy(() -> read(formats.source(settings), message)).hasMessageContaining("'registry'");
        }
        assertThat(read(formats.source(framed(settings, MessageSettings.Framing.BARE)), frame(10, payload)))
                .startsWith("{'a':0,'b':0");
        assertThat(read(formats.source(settings), new byte[5])).isEqualTo("{'a':0,'b':0,'c':0,'d':0,'e':''}");
    }

    @Test
    void appliesTypesBothWays() {
        String schema = record("R", "n 'string'", "v ['int','string']", "list {'type':'array','items':'int'}");
        MessageSettings settings = topic(
                Format.AVRO,
                schema,
                new Field("N", Type.INT),
                new Field("v", Type.VARCHAR),
                new Field("list", new Type.ArrayOf(Type.BIGINT)));
        MessageSource source = formats.source(settings);
        Object[] row = all(source)
                .decode(avro(schema, "{'n':'12','v':{'int':3},'list':[1]}"))
                .values();
        assertThat(row).containsExactly(12, "3", List.of(1L));
        assertThat(all(source)
                        .decode(formats.encoder(settings, source.type()).encode(row))
                        .values())
                .isEqualTo(row);
        assertThatThrownBy(() -> formats.source(topic(Format.AVRO, schema, new Field("list", Type.DATE))))
                .hasMessageContainingAll("job.yaml:7:9", "never fit");
    }

    @Test
    void reportsAllThatCanNeverFitAtStart() {
        MessageSettings settings = topic(Format.AVRO, record("R", "name 'string'", "day " + logical("int", "date")));
        assertThatThrownBy(() -> formats.encoder(settings, RecordType.of(new Field("nmae", Type.VARCHAR))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("Did you mean 'name'");
        assertThatThrownBy(() -> formats.encoder(settings, RecordType.of(new Field("day", Type.BOOLEAN))))
                .hasMessageContainingAll("requires the field 'name'", "'day' is BOOLEAN");
        assertThatThrownBy(() -> formats.source(topic(Format.AVRO, null)))
                .hasMessageContainingAll("'schema'", "'registry'");
        assertThatThrownBy(() -> formats.source(topic(Format.AVRO, record("R", "a 'Missing'"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("Missing");
        assertThatThrownBy(() -> formats.source(topic(Format.AVRO, "{\n\"type\": }")))
                .hasMessageContaining("line 2");
    }

    static Stream<String[]> misfits() {
        return Stream.of(
                new String[] {"'int'", "2147483648"},
                new String[] {decimal(4, 2), "1.005"},
                new String[] {decimal(4, 2), "100"},
                new String[] {logical("long", "timestamp-millis"), "2024-01-01T00:00:00.0001Z"},
                new String[] {logical("long", "timestamp-nanos"), "9999-01-01T00:00:00Z"},
                new String[] {logical("string", "uuid"), "1-1-1-1-1"},
                new String[] {"{'type':'enum','name':'E','symbols':['A']}", "a"},
                new String[] {"{'type':'fixed','name':'F','size':1}", "YWI="},
                new String[] {"['int','boolean']", "1.5"},
                new String[] {"'string'", "\ud800"},
                new String[] {"'string'", null});
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void neverRoundsOrCuts(String type, String value) {
        MessageEncoder encoder = formats.encoder(
                topic(Format.AVRO, record("R", "v " + type)), RecordType.of(new Field("v", Type.VARCHAR)));
        assertThatThrownBy(() -> encoder.encode(new Object[] {value}))
                .isInstanceOf(BadValueException.class)
                .hasMessageStartingWith("v: ");
    }

    @Test
    void writesDefaultsAndChoosesABranch() {
        String schema =
                record("R", "d ['null','int'],'default':null", "e 'string','default':'x'", "v ['string','int','long']");
        assertThat(formats.encoder(topic(Format.AVRO, schema), RecordType.of(new Field("v", Type.DECIMAL)))
                        .encode(new Object[] {new BigDecimal("3000000000")}))
                .isEqualTo(avro(schema, "{'d':null,'e':'x','v':{'long':3000000000}}"));
    }

    @Test
    void readsAndWritesTextAndJsonKeys() {
        MessageSettings text = keyed(Format.TEXT, null);
        assertThat(formats.keyEncoder(text, Type.DECIMAL).encode(new BigDecimal("1E+3")))
                .isEqualTo(bytes("1000"));
        assertThatThrownBy(() -> formats.keyDecoder(text).decode(new byte[] {-1}))
                .hasMessageContaining("keyFormat");
        MessageSettings typed = keyed(Format.JSON, record("K", "id 'long'"));
        assertThat(formats.keyEncoder(typed, Type.INT).encode(7)).isEqualTo(bytes("{'id':7}"));
        assertThat(formats.keyDecoder(typed).decode(bytes("{'id':7}"))).isEqualTo(new Object[] {7L});
        assertThat(formats.keyDecoder(changes(Format.JSON, null)).decode(bytes("{'schema':{},'payload':{'id': 7}}")))
                .isEqualTo(json("{'id':7}"));
    }
}
