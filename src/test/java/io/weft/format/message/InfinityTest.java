package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.avro;
import static io.weft.format.message.TopicFixtures.changes;
import static io.weft.format.message.TopicFixtures.read;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.format.Format;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.Field;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import io.weft.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfinityTest {
    private static final String DATE = "d {'type':'int','connect.name':'io.debezium.time.Date'}";
    private static final String TIMESTAMP = "ts {'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}";
    private static final String ZONED = "tz {'type':'string','connect.name':'io.debezium.time.ZonedTimestamp'}";

    private final MessageFormats formats = withoutRegistry();

    @Test
    void readsTheEventsOfARealDebezium() throws IOException {
        MessageSource spans = formats.source(
                changes(Format.JSON, null, new Field("d", Type.DATE), new Field("ts", Type.TIMESTAMPTZ)));
        List<String> rows = new ArrayList<>();
        for (String line : Files.readAllLines(Prerequisites.publicData("debezium/events.jsonl"))) {
            JsonNode event = new ObjectMapper().readTree(line);
            if (event.path("topic").asText().endsWith(".span")) {
                rows.add(read(spans, event.path("value").toString().getBytes(UTF_8)));
                rows.add(read(spans, event.at("/value/payload").toString().getBytes(UTF_8)));
            }
        }
        assertThat(rows).hasSize(4).containsOnly("{'d':'infinity','ts':'infinity'}");
    }

    @ParameterizedTest
    @CsvSource({
        "-2147472692, 9223372036825200000, infinity",
        "-622191234, 9223372036825200000, infinity",
        "-2147472691, -9223372036832400000, -infinity",
        "-625821272, -9223372036832400000, -infinity"
    })
    void readsAndWritesDebeziumsAvro(int days, long micros, String spelled) {
        String schema = record("Value", DATE, TIMESTAMP, ZONED);
        MessageSettings settings = topic(Format.AVRO, schema);
        MessageSource source = formats.source(settings);
        Object[] row = all(source)
                .decode(avro(schema, "{'d':" + days + ",'ts':" + micros + ",'tz':'" + spelled + "'}"))
                .values();

        LocalDateTime extreme = spelled.startsWith("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
        assertThat(row).containsExactly(extreme.toLocalDate(), extreme, extreme.toInstant(ZoneOffset.UTC));
        assertThat(row).extracting(Texts::format).containsOnly(spelled);
        assertThat(row)
                .extracting(value -> Values.convert(value, Type.TIMESTAMP))
                .containsOnly(extreme);
        assertThat(all(source)
                        .decode(formats.encoder(settings, source.type()).encode(row))
                        .values())
                .isEqualTo(row);

        MessageEncoder derived = formats.encoder(topic(Format.AVRO, null), source.type());
        assertThat(derived.encodingOf(0)).isNotEqualTo(source.encodingOf(0));
        assertThatThrownBy(() -> derived.encode(row)).hasMessageContaining("'" + spelled + "' does not fit");
    }
}
