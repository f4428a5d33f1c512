package io.weft.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.weft.format.table.TableFile;
import io.weft.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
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

    /** Whichever row comes first, the header above it is taken, and without the header a table with values is refused. */
    @ParameterizedTest
    @CsvSource({
        "chinook/Customer.csv, true",
        "chinook/Track.csv, true",
        "northwind/orders.csv, true",
        "northwind/customers.csv, false",
        "nycflights13/airlines.csv, false",
        "nycflights13/planes.csv, true",
        "nycflights13/weather.csv, true",
        "ourairports/countries.csv, true",
        "ourairports/ident-xref.csv, false",
        "ourairports/runways.csv, true",
        "tz-xref/links.csv, false"
    })
    void tellsRealHeadersFromRealData(String name, boolean hasValues, @TempDir Path folder) throws IOException {
        List<String> lines = Files.readAllLines(Prerequisites.publicData(name));
        List<String> names = List.of(lines.get(0).replace("\"", "").split(","));
        for (int first = 1; first < lines.size(); first += 1 + lines.size() / 10) {
            String rows = String.join("\n", lines.subList(first, Math.min(lines.size(), first + 40)));
            assertThat(TableFile.csv(folder, lines.get(0) + "\n" + rows).names())
                    .isEqualTo(names);
            if (hasValues) {
                assertThatThrownBy(TableFile.csv(folder, rows)::source).hasMessageContaining("'headerLine'");
            }
        }
    }
}
