package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.avro;
import static io.weft.format.message.TopicFixtures.bytes;
import static io.weft.format.message.TopicFixtures.changes;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.read;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.format.Change;
import io.weft.format.Format;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumTest {
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    private final MessageFormats formats = withoutRegistry();
    private final MessageSource people =
            formats.source(changes(Format.JSON, null, new Field("id", Type.INT), new Field("name", Type.VARCHAR)));

    private Change decode(String event) {
        return all(people).decode(bytes(event));
    }

    private Object column(Type type, @Nullable String connectSchema, String value) {
        String event = "{'op':'c','after':{'v':" + value + "}}";
        String message = connectSchema == null
                ? event
                : "{'payload':" + event + ",'schema':{'fields':[{'field':'after','fields':[{'field':'v',"
                        + connectSchema + "}]}]}}";
        return all(formats.source(changes(Format.JSON, null, new Field("v", type))))
                .decode(bytes(message))
                .values()[0];
    }

    @Test
    void tellsOperationsApart() {
        Change update = decode(
                "\uFEFF{'before': {'id':1,'name':'Añn'}, 'after' : {'id':1,'name':'Bo'},'source':{'op':'x'},'op':'u'}");
        assertThat(update.action()).isEqualTo(Change.Action.ROW);
        assertThat(update.operation()).isEqualTo("u");
        assertThat(update.values()).containsExactly(1, "Bo");
        assertThat(update.before()).containsExactly(1, "Añn");
        Change delete = decode("{'schema':null,'payload':{'before':{'id':1},'after':null,'op':'d'}}");
        assertThat(delete.action()).isEqualTo(Change.Action.DELETE);
        assertThat(delete.values()).containsExactly(1, null);
        assertThat(decode("{'op':'t'}").action()).isEqualTo(Change.Action.TRUNCATE);
        assertThat(decode("{'op':'m','message':{}}").action()).isEqualTo(Change.Action.NONE);
        assertThat(decode("{'schema':null,'payload':null}").isTombstone()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1}",
                "{'op':'x','after':{}}",
                "{'op':'c'}",
                "{'op':'c','after':{'other':1}}",
                "{'op':'c','after':'{}'}",
                "{'op':'c','op':'d','after':{}}"
            })
    void refusesWhatIsNoEvent(String event) {
        assertThatThrownBy(() -> decode(event)).isInstanceOf(BadValueException.class);
    }

    @Test
    void readsTheEventThatCorrectsAValueWhichDidNotFit() {
        String schema = record(
                "Envelope",
                "before " + record("Value", "id 'string'", "name 'string'"),
                "after 'Value'",
                "op 'string'");
        String event = "{'before':{'id':'one','name':'Ann'},'after':{'id':'1','name':'Bo'},'op':'u'}";
        MessageSource avro = formats.source(changes(Format.AVRO, schema, new Field("id", Type.INT)));
        Map.of(people, bytes(event), avro, avro(schema, event)).forEach((source, message) -> {
            Change change = all(source).decode(message);
            assertThat(change.values()).containsExactly(1, "Bo");
            assertThat(change.before()).containsExactly(null, "Ann");
            assertThatThrownBy(() ->
                            source.decoder(Projection.withBefore(source.type())).decode(message))
                    .hasMessageContaining("'one'");
        });
    }

    @Test
    void marksUnavailableValuesThatAreInUse() {
        String after = "'op':'u','after':{'id':1,'name':'" + UNAVAILABLE + "'}}";
        assertThat(decode("{" + after).action()).isEqualTo(Change.Action.PARTIAL_ROW);
        assertThat(decode("{" + after).values()).containsExactly(1, Change.UNAVAILABLE);
        assertThat(decode("{'before':{'name':'Ann'}," + after).values()).containsExactly(1, "Ann");
        assertThat(decode("{'before':{'name':'" + UNAVAILABLE + "'}," + after).before())
                .containsExactly(null, null);
        assertThat(people.decoder(Projection.of(Set.of(0)))
                        .decode(bytes("{" + after))
                        .action())
                .isEqualTo(Change.Action.ROW);
    }

    @Test
    void knowsEachFormOfThePlaceholder() {
        String numbers = Arrays.toString(UNAVAILABLE.getBytes(UTF_8));
        assertThat(List.of(
                        column(Type.VARBINARY, null, "'" + Texts.format(UNAVAILABLE.getBytes(UTF_8)) + "'"),
                        column(new Type.ArrayOf(Type.VARCHAR), null, "['" + UNAVAILABLE + "']"),
                        column(new Type.ArrayOf(Type.BIGINT), null, numbers),
                        column(
                                new Type.ArrayOf(Type.TIMESTAMP),
                                "'items':{'name':'io.debezium.time.MicroTimestamp'}",
                                numbers),
                        column(Type.VARCHAR, null, numbers),
                        column(new Type.MapOf(Type.VARCHAR), null, "'" + UNAVAILABLE + "'")))
                .containsOnly(Change.UNAVAILABLE);
    }

    @Test
    void takesScalesAndUnitsFromTheWrapper() {
        String decimal = "'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}";
        assertThat(column(new Type.Decimal(10, 4), decimal, "'BNI='")).isEqualTo(new BigDecimal("12.3400"));
        assertThat(column(Type.VARCHAR, decimal, "'BNI='")).isEqualTo("12.34");
        assertThat(column(new Type.Decimal(10, 2), "'type':'string'", "'1234'")).isEqualTo(new BigDecimal("1234.00"));
        assertThat(column(Type.DECIMAL, "'name':'io.debezium.data.VariableScaleDecimal'", "{'scale':3,'value':'BNI='}"))
                .isEqualTo(new BigDecimal("1.234"));
        assertThat(column(Type.TIMESTAMP, "'name':'io.debezium.time.Timestamp'", "1500"))
                .hasToString("1970-01-01T00:00:01.500");
        assertThat(column(Type.TIMESTAMP, "'name':'io.debezium.time.NanoTimestamp'", "1500"))
                .hasToString("1970-01-01T00:00:00.000001500");
        assertThat(column(Type.TIME, "'name':'io.debezium.time.MicroTime'", "1500"))
                .hasToString("00:00:00.001500");
        assertThat(column(Type.TIME, "'name':'io.debezium.time.ZonedTime'", "'10:15:30+01:00'"))
                .hasToString("09:15:30");
        assertThat(column(Type.VARCHAR, "'name':'io.debezium.time.Date'", "19723"))
                .isEqualTo("2024-01-01");
    }

    @Test
    void guessesNothingWithoutTheWrapper() {
        assertThat(column(new Type.Decimal(10, 2), null, "'BNI='")).isEqualTo(new BigDecimal("12.34"));
        assertThat(column(new Type.Decimal(10, 2), null, "'12.5'")).isEqualTo(new BigDecimal("12.50"));
        assertThat(column(Type.DATE, null, "19723")).hasToString("2024-01-01");
        assertThat(column(Type.TIMESTAMPTZ, null, "'2024-01-01T01:00:00+01:00'"))
                .hasToString("2024-01-01T00:00:00Z");
        assertThatThrownBy(() -> column(Type.DECIMAL, null, "'BNI='")).hasMessageContaining("scale");
        assertThatThrownBy(() -> column(new Type.Decimal(10, 2), null, "'1234'"))
                .hasMessageContaining("may be");
        assertThatThrownBy(() -> column(Type.TIMESTAMP, null, "1700000000000")).hasMessageContaining("microseconds");
        assertThatThrownBy(() -> column(Type.DATE, null, "1700000000000")).hasMessageContaining("microseconds");

        MessageSource declared = formats.source(changes(
                Format.JSON, record("R", "at " + logical("long", "local-timestamp-micros"), "sum " + decimal(10, 2))));
        assertThat(read(declared, bytes("{'op':'r','after':{'at':1500,'sum':'1234'}}")))
                .isEqualTo("{'at':'1970-01-01T00:00:00.001500','sum':-26588.24}");
    }

    @Test
    void readsAndLoadsAvroEvents() {
        String row = record(
                "Value",
                "name 'string'",
                "at {'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}",
                "sum " + record("io.debezium.data.VariableScaleDecimal", "scale 'int'", "value 'bytes'"));
        String schema = record(
                "Envelope",
                "before ['null'," + row + "]",
                "after ['null','Value']",
                "source " + record("Source", "db 'string'", "lsn 'long'"),
                "op 'string'");
        MessageSettings settings = changes(Format.AVRO, schema);
        MessageSource source = formats.source(settings);
        String event =
                "{'before':null,'after':{'Value':{'name':'%s','at':1,'sum':{'scale':1,'value':'a'}}},'source':{'db':'','lsn':0},'op':'c'}";
        byte[] message = avro(schema, event.formatted("Ann"));

        assertThat(read(source, message)).isEqualTo("{'name':'Ann','at':'1970-01-01T00:00:00.000001','sum':9.7}");
        assertThat(formats.encoder(settings, source.type())
                        .encode(all(source).decode(message).values()))
                .isEqualTo(message);
        assertThat(all(source)
                        .decode(avro(schema, event.formatted(UNAVAILABLE)))
                        .action())
                .isEqualTo(Change.Action.PARTIAL_ROW);
        assertThatThrownBy(() -> formats.source(changes(Format.AVRO, row))).hasMessageContaining("whole event");
    }

    @Test
    void loadsJsonEventsThatItReadsBack() {
        MessageSettings settings =
                changes(Format.JSON, null, new Field("sum", new Type.Decimal(8, 0)), new Field("at", Type.TIMESTAMP));
        MessageSource source = formats.source(settings);
        Object[] row = {new BigDecimal("1234"), LocalDateTime.of(2024, 1, 1, 0, 0)};
        assertThat(all(source)
                        .decode(formats.encoder(settings, source.type()).encode(row))
                        .values())
                .isEqualTo(row);
    }
}
