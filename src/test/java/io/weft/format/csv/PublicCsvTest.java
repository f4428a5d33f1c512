package io.weft.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.weft.format.table.TableFile;
import io.weft.testing.Prerequisites;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublicCsvTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "comma_in_quotes",
                "empty",
                "empty_crlf",
                "escaped_quotes",
                "json",
                "newlines",
                "newlines_crlf",
                "quotes_and_newlines",
                "simple",
                "simple_crlf",
                "utf8"
            })
    void readsCsvSpectrum(String name) throws IOException {
        TableFile file = new TableFile(Prerequisites.publicData("csv-spectrum/csvs/" + name + ".csv"), new CsvFormat());
        JsonNode expected = new ObjectMapper()
                .readTree(Prerequisites.publicData("csv-spectrum/json/" + name + ".json")
                        .toFile());
        assertThat(file.names()).isEqualTo(Lists.newArrayList(expected.get(0).fieldNames()));
        assertThat(file.read())
                .isEqualTo(expected.valueStream()
                        .map(row -> row.valueStream().map(JsonNode::textValue).toList())
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "agency, agency_id, DTA, 1",
        "routes, route_id, AB, 5",
        "stop_times, trip_id, STBA, 28",
        "stops, stop_id, FUR_CREEK_RES, 9",
        "trips, route_id, AB, 11"
    })
    void readsGtfs(String name, String firstColumn, String firstValue, int rows) throws IOException {
        TableFile file = new TableFile(Prerequisites.publicData("gtfs-bom/" + name + ".txt"), new CsvFormat());
        assertThat(file.names().get(0)).isEqualTo(firstColumn);
        assertThat(file.read()).hasSize(rows).hasOnlyElementsOfType(List.class);
        assertThat(((List<?>) file.read().get(0)).get(0)).isEqualTo(firstValue);
    }
}
