package io.weft.format.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.IntMath;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class JsonWriterTest {
    private static final ObjectMapper JACKSON = new ObjectMapper();
    private static final int[] CHARACTERS =
            "aZ ~\"\\/\n\t\u0001\u007Fé東😀".codePoints().toArray();

    @Property(tries = 2000, seed = "20240131")
    void spellsValuesInTheirStandardWay(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        BigDecimal decimal = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(-2, 22));
        assertThat(JsonText.write(decimal, Type.DECIMAL)).isEqualTo(decimal.toPlainString());

        int unit = IntMath.pow(10, random.nextInt(10));
        Instant instant = Instant.ofEpochSecond(
                random.nextLong() >> random.nextInt(20, 40), random.nextInt(1_000_000_000) / unit * unit);
        LocalDateTime timestamp = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        Map.of(Type.TIMESTAMPTZ, instant, Type.TIMESTAMP, timestamp, Type.DATE, timestamp.toLocalDate())
                .forEach((type, time) ->
                        assertThat(JsonText.write(time, type)).isEqualTo('"' + Texts.format(time) + '"'));

        int[] points = random.ints(random.nextInt(6), 0, CHARACTERS.length)
                .map(index -> CHARACTERS[index])
                .toArray();
        String text = new String(points, 0, points.length).repeat(random.nextBoolean() ? 1 : 700);
        assertThat(JsonText.write(text, Type.VARCHAR)).isEqualTo(JACKSON.writeValueAsString(text));
    }

    @Test
    void writesTheExtremes() {
        assertThat(JsonText.write(Instant.MAX, Type.TIMESTAMPTZ)).isEqualTo('"' + Instant.MAX.toString() + '"');
        assertThat(JsonText.write(Long.MIN_VALUE, Type.BIGINT)).isEqualTo("-9223372036854775808");
        assertThat(JsonText.write(Float.NaN, Type.REAL)).isEqualTo("\"NaN\"");
        assertThat(JsonText.write("\uD83D", Type.VARCHAR)).isEqualTo("\"\\uD83D\"");
    }
}
