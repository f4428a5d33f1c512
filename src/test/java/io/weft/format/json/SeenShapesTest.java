package io.weft.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.record.BadValueException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SeenShapesTest {
    private static final List<String> KEYS = List.of("\"a\":", "\"b1\":", "\"b2\" :", "\"a\\\",\":");
    private static final List<String> VALUES = List.of(
            "1",
            "-23",
            "1.5",
            "2e3",
            "007",
            "9223372036854775807",
            "9223372036854775808",
            "null",
            "true",
            "\"x\"",
            "\"y\\\\\"",
            "\"\\\",\\\"c\\\":1\"",
            "\"open",
            "[1]",
            "[\"z\"]",
            "{\"c\":1}",
            "{\"d\":\"\"}");

    @Test
    void skippingSeenShapesNeverChangesWhatIsInferred() {
        Random random = new Random(8259);
        int skipped = 0;
        for (int round = 0; round < 1500; round++) {
            JsonInference all = new JsonInference();
            JsonInference some = new JsonInference();
            SeenShapes shapes = new SeenShapes();
            for (int count = 0; count < 8; count++) {
                byte[] record = random.ints(1 + random.nextInt(4) / 3, 0, KEYS.size())
                        .mapToObj(key -> KEYS.get(key) + VALUES.get(random.nextInt(VALUES.size())))
                        .collect(Collectors.joining(",", "{", "}"))
                        .getBytes(UTF_8);
                observe(all, record);
                if (shapes.contains(record)) {
                    skipped++;
                } else if (observe(some, record)) {
                    shapes.addLast();
                }
                assertThat(some.type()).isEqualTo(all.type());
            }
        }
        assertThat(skipped).isGreaterThan(100);
    }

    private static boolean observe(JsonInference inference, byte[] record) {
        try {
            inference.observe(record);
            return true;
        } catch (BadValueException invalid) {
            return false;
        }
    }
}
