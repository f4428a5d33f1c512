package io.weft.format.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Change;
import io.weft.format.avro.Ticks;
import io.weft.record.Type;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The forms in which Debezium says that a large value did not change, and that the database's log leaves it out. */
final class Placeholders {
    static final String TEXT = "__debezium_unavailable_value";

    private static final byte[] BYTES = TEXT.getBytes(UTF_8);
    private static final String UUID_TEXT = UUID.nameUUIDFromBytes(BYTES).toString();
    private static final String BASE64 = Base64.getEncoder().encodeToString(BYTES);

    /** As the connector spells it, and as its arrays and maps are spelled in a field that is declared as text. */
    private static final Set<String> TEXTS = Set.of(
            TEXT,
            BASE64,
            HexFormat.of().formatHex(BYTES),
            "[\"" + TEXT + "\"]",
            "[\"" + BASE64 + "\"]",
            "[\"" + UUID_TEXT + "\"]",
            "{\"" + TEXT + "\":\"" + TEXT + "\"}",
            Arrays.toString(BYTES).replace(" ", ""));

    private Placeholders() {}

    static boolean isPlaceholder(@Nullable Object value) {
        if (value instanceof String text) {
            return TEXTS.contains(text);
        } else if (value instanceof byte[] bytes) {
            return Arrays.equals(bytes, BYTES);
        } else if (value instanceof Map<?, ?> map) {
            return map.size() == 1 && map.containsKey(TEXT);
        } else if (value instanceof List<?> list) {
            return list.size() == 1
                    ? isPlaceholder(list.get(0)) || UUID_TEXT.equals(list.get(0))
                    : list.size() == BYTES.length
                            && IntStream.range(0, BYTES.length)
                                    .allMatch(index -> counts(list.get(index), BYTES[index]));
        }
        return value == Change.UNAVAILABLE;
    }

    /** An array of numbers, dates or times has an element for each byte of the text. */
    private static boolean counts(@Nullable Object element, byte expected) {
        if (element instanceof Number number) {
            return number.doubleValue() == expected;
        } else if (element instanceof LocalDate date) {
            return date.toEpochDay() == expected;
        }
        return element != null
                && Stream.of(Type.TIME, Type.TIMESTAMP, Type.TIMESTAMPTZ)
                        .flatMap(type -> Stream.of(ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)
                                .map(unit -> new Ticks(type, unit).toValue(expected)))
                        .anyMatch(element::equals);
    }
}
