package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.bytes;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.json;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.read;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.Change;
import io.weft.format.Format;
import io.weft.format.MessageDecoder;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.infer.SchemaInference;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON topics with no envelope that Kafka Connect, Debezium or Avro's tools have written. */
class ConnectJsonTest {
    private static final Field ID = new Field("id", Type.INT);
    private static final Field NAME = new Field("name", Type.VARCHAR);
    private static final String STRUCT = "{'type':'struct','fields':[{'field':'id'},{'field':'name'}]}";

    private final MessageDecoder people = all(source(null, ID, NAME));

    private static MessageSource source(@Nullable String schema, Field... types) {
        return withoutRegistry().source(topic(Format.JSON, schema, types));
    }

    private Change decode(String message) {
        return people.decode(bytes(message));
    }

    @Test
    void unwrapsThePayload() {
        for (int id = 0; id < 3; id++) {
            String payload = "'payload':{'id':" + id + ",'name':'Zoë'}";
            assertThat(decode("{'schema':" + STRUCT + "," + payload + "}").values())
                    .containsExactly(id, "Zoë");
            assertThat(decode("{ " + payload + " , 'schema' : null }\n").values())
                    .containsExactly(id, "Zoë");
        }
        assertThat(decode("{'schema':" + STRUCT + ",'payload':null}").isTombstone())
                .isTrue();
        // It begins as the earlier messages do, but a third member shows that it is no wrapper.
        assertThat(decode("{'schema':" + STRUCT + ",'payload':{'id':1},'id':2}").values())
                .containsExactly(2, null);
    }

    @Test
    void readsTheWrappersDecimalsAndTimes() {
        MessageSource source = source(
                null, new Field("sum", Type.DECIMAL), new Field("day", Type.DATE), new Field("at", Type.TIMESTAMPTZ));
        String message = """
                {'schema':{'type':'struct','fields':[
                  {'field':'sum','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},
                  {'field':'day','name':'org.apache.kafka.connect.data.Date'},
                  {'field':'at','name':'org.apache.kafka.connect.data.Timestamp'}]},
                 'payload':{'sum':'1234','day':19724,'at':1500}}""";
        assertThat(read(source, bytes(message)))
                .isEqualTo("{'sum':-26588.24,'day':'2024-01-02','at':'1970-01-01T00:00:01.500Z'}");
    }

    @Test
    void leavesAPipesOwnSchemaAndPayloadAlone() {
        MessageSource own = source(null, new Field("schema", Type.VARCHAR), new Field("payload", Type.VARCHAR));
        assertThat(all(own).decode(bytes("{'schema':{'v':1},'payload':{'id':1}}"))
                        .values())
                .containsExactly(json("{'v':1}"), json("{'id':1}"));
        assertThat(all(own).decode(bytes("{'schema':null,'payload':null}")).action())
                .isEqualTo(Change.Action.ROW);
        assertThat(read(
                        source(null, new Field("payload", RecordType.of(ID))),
                        bytes("{'schema':" + STRUCT + ",'payload':{'id':1}}")))
                .isEqualTo("{'payload':{'id':1}}");
        // An outbox table has a column of that name inside the wrapper.
        assertThat(read(own, bytes("{'schema':{'fields':[{'field':'payload'}]},'payload':{'payload':'x'}}")))
                .isEqualTo("{'schema':null,'payload':'x'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            '__deleted':'true'              | DELETE | d
            '__deleted':true                | DELETE | d
            '__op':'d'                      | DELETE | d
            '__deleted':'false'             | ROW    | u
            '__deleted':false,'__op':'c'    | ROW    | c
            '__deleted':null                | ROW    |
            """)
    void readsFlattenedEvents(String metadata, Change.Action action, @Nullable String operation) {
        String row = "{'id':1," + metadata + "}";
        for (String message : List.of(row, "{'schema':" + STRUCT + ",'payload':" + row + "}")) {
            Change change = decode(message);
            assertThat(change.action()).isEqualTo(action);
            assertThat(change.operation()).isEqualTo(operation);
            assertThat(change.values()).containsExactly(1, null);
        }
    }

    @Test
    void readsDeletedAsDataIfTypesListsIt() {
        Change change = all(source(null, ID, new Field("__deleted", Type.BOOLEAN)))
                .decode(bytes("{'id':1,'__deleted':'true','__op':'d'}"));
        assertThat(change.action()).isEqualTo(Change.Action.ROW);
        assertThat(change.values()).containsExactly(1, true);
    }

    @Test
    void readsConnectsSpellingsInFlattenedEventsOnly() {
        MessageDecoder sums = all(source(null, new Field("sum", new Type.Decimal(12, 2))));
        for (int round = 0; round < 2; round++) {
            assertThat(sums.decode(bytes("{'sum':'BNI=','__deleted':'false'}")).values())
                    .containsExactly(new BigDecimal("12.34"));
            assertThatThrownBy(() -> sums.decode(bytes("{'sum':'1234','__op':'c'}")))
                    .hasMessageContaining("may be");
            assertThat(sums.decode(bytes("{'sum':'1234'}")).values()).containsExactly(new BigDecimal("1234.00"));
        }
    }

    @Test
    void findsThePlaceholderWithNoEnvelope() {
        byte[] message = bytes("{'id':1,'name':'__debezium_unavailable_value'}");
        for (Type type : List.of(Type.VARCHAR, RecordType.of(ID), Type.DECIMAL)) {
            Change change = all(source(null, ID, new Field("name", type))).decode(message);
            assertThat(change.action()).isEqualTo(Change.Action.PARTIAL_ROW);
            assertThat(change.values()).containsExactly(1, Change.UNAVAILABLE);
        }
    }

    @Test
    void namesAForgottenEnvelope() {
        String event = "{'before':null,'after':{'id':1},'source':{},'op':'c'}";
        assertThatThrownBy(() -> decode(event)).hasMessageContaining("envelope: debezium");
        assertThatThrownBy(() -> decode("{'schema':{},'payload':" + event + "}"))
                .hasMessageContaining("envelope: debezium");
        assertThatThrownBy(() -> read(source(null, ID, new Field("source", Type.VARCHAR)), bytes(event)))
                .hasMessageContaining("envelope: debezium");
        assertThat(read(source(null, new Field("op", Type.VARCHAR)), bytes(event)))
                .isEqualTo("{'op':'c'}");
        assertThat(read(source(null, new Field("after", RecordType.of(ID))), bytes(event)))
                .isEqualTo("{'after':{'id':1}}");
    }

    @Test
    void refusesAMessageWithNoDeclaredField() {
        assertThatThrownBy(() -> decode("{'key':1,'label':'Ann'}"))
                .hasMessageContainingAll("none of the declared fields (id, name)", "key, label");
        assertThat(decode("{}").values()).containsExactly(null, null);
        MessageDecoder ids = source(record("R", "id ['null','int']", "name 'string','aliases':['label']"))
                .decoder(Projection.of(Set.of(0)));
        assertThat(ids.decode(bytes("{'label':{'does':'not fit'}}")).values()).containsExactly(null, null);
    }

    @Test
    void readsUnionsInAvrosJsonEncoding() {
        MessageSource source = source(record(
                "R",
                "name ['null','string']",
                "at ['null'," + logical("long", "timestamp-millis") + "]",
                "sum ['null'," + decimal(6, 2) + "]",
                "tier ['null',{'type':'enum','name':'x.Tier','symbols':['A']}]",
                "home ['null'," + record("x.Address", "address ['null','string']") + "]",
                "tags ['null',{'type':'map','values':'string'}]",
                "either ['int','long']"));
        String expected = "{'name':'Ann','at':'1970-01-01T00:00:01Z','sum':12.34,'tier':'A','home':{'address':'Quay'},"
                + "'tags':{'map':'x'},'either':{'int':%s,'long':%s}}";
        assertThat(read(source, bytes("""
                        {'name':{'string':'Ann'},'at':{'long':1000},'sum':{'bytes':'\\u0004Ò'},'tier':{'x.Tier':'A'},
                         'home':{'x.Address':{'address':{'string':'Quay'}}},'tags':{'map':{'map':'x'}},'either':{'long':1}}"""))).isEqualTo(expected.formatted(null, 1));
        assertThat(read(source, bytes("""
                        {'name':'Ann','at':1000,'sum':12.34,'tier':'A','home':{'Address':'Quay'},'tags':{'map':'x'},'either':1}"""))).isEqualTo(expected.formatted(1, null));
        assertThat(all(source)
                        .decode(bytes("{'name':{'string':'a','b':1.50},'home':{}}"))
                        .values())
                .startsWith(json("{'string':'a','b':1.50}"));
        assertThat(decode("{'id':{'int':1},'name':{'string':'Ann'}}").values()).containsExactly(1, "Ann");
        assertThat(decode("{'name':{}}").values()).containsExactly(null, "{}");
    }

    @Test
    void infersTheFieldsInsideTheWrapper() {
        String schema = SchemaInference.ofJsonMessages(
                "R", List.of(bytes("""
                {'schema':{'type':'struct','fields':[{'field':'id','type':'int32'},{'field':'note','type':'boolean'},
                  {'field':'sum','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},
                  {'field':'day','type':'int32','name':'io.debezium.time.Date'}]},
                 'payload':{'id':1,'note':null,'sum':'BNI=','day':1}}"""), bytes("{'schema':null,'payload':null}"), bytes("{'more':'x'}")));
        assertThat(source(schema).type())
                .hasToString("ROW(id BIGINT, note BOOLEAN, sum DECIMAL, day DATE, more VARCHAR)");
    }
}
