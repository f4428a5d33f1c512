package io.weft.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.record.InetTest;
import io.weft.record.RecordType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded rows of every plain type, rich in nulls, extremes, changes of the clocks and text that is not Latin. */
final class RandomRows {
    static final String COLUMNS = """
            id INT, i INT, j INT, n INT, k INT, l BIGINT, m BIGINT, d DECIMAL(12,2), e DECIMAL,
            f DOUBLE PRECISION, g DOUBLE PRECISION, p BOOLEAN, q BOOLEAN, s TEXT, u TEXT, c CHAR(3), digits TEXT,
            wild TEXT, regex TEXT, unit TEXT, part TEXT, zone TEXT, day DATE, ts TIMESTAMP, tz TIMESTAMPTZ,
            bin BYTEA, list INT[], ip INET, net INET, doc TEXT""";
    static final RecordType TYPE =
            (RecordType) SqlTypes.field("t", "ROW(" + COLUMNS + ")").type();

    private final Random random;

    private RandomRows(long seed) {
        random = new Random(seed);
    }

    static List<Object[]> of(long seed, int count) {
        RandomRows source = new RandomRows(seed);
        return IntStream.range(0, count).mapToObj(source::row).toList();
    }

    private Object[] row(int id) {
        Object[] row = TYPE.names().stream()
                .map(name -> random.nextInt(10) == 0 ? null : value(name))
                .toArray();
        row[0] = id;
        return row;
    }

    private Object value(String column) {
        return switch (column) {
            case "id", "n", "k" -> random.nextInt(-3, 9);
            case "i", "j" ->
                pick(
                        0,
                        -1,
                        1,
                        Integer.MAX_VALUE,
                        Integer.MIN_VALUE,
                        random.nextInt(),
                        random.nextInt(-999, 999),
                        random.nextInt(50_000));
            case "l", "m" ->
                pick(
                        0L,
                        -1L,
                        Long.MAX_VALUE,
                        Long.MIN_VALUE,
                        random.nextLong(),
                        (long) random.nextInt(),
                        random.nextLong(99));
            case "d" ->
                BigDecimal.valueOf(
                        pick(
                                0L,
                                100L,
                                250L,
                                -5L,
                                999_999_999_999L,
                                random.nextLong(-99_999, 99_999),
                                random.nextLong(999)),
                        2);
            case "e" ->
                new BigDecimal(new BigInteger(pick(1, 4, 12, 40, 110), random), random.nextInt(9))
                        .multiply(BigDecimal.valueOf(pick(1, -1, 5)));
            case "f", "g" ->
                pick(
                        0.0,
                        -0.0,
                        0.5,
                        2.5,
                        -1.5,
                        Double.MAX_VALUE,
                        0x1p62,
                        Double.NaN,
                        Double.POSITIVE_INFINITY,
                        random.nextGaussian(),
                        random.nextGaussian() * 1e9);
            default -> textual(column);
        };
    }

    private Object textual(String column) {
        return switch (column) {
            case "s" -> text(8);
            case "u" -> text(3);
            case "c" -> pick("a  ", "ab ", "   ", "abc");
            case "digits" ->
                pick("12", " -7 ", "+3", "1.005", "9999.995", "2147483648", ".5", "1e-1", "abc", "", "1,5", "--1");
            case "wild" -> pick("%", "_%_", "%a%", "%A%b%", "_", "%😀_%", "%\\%%", "%é", "a%", "", "%ж%");
            case "regex" ->
                pick("a", "a*", "", ".", "(a)(b)?", "[^a ]+", "^.", ".$", "😀|é", "(ж+)", " *", "a{2,}", "\\d");
            case "unit" ->
                pick(
                        "year",
                        "quarter",
                        "month",
                        "week",
                        "day",
                        "hour",
                        "minute",
                        "second",
                        "milliseconds",
                        "microseconds");
            case "part" ->
                pick(
                        "century",
                        "decade",
                        "isoyear",
                        "quarter",
                        "month",
                        "week",
                        "day",
                        "doy",
                        "isodow",
                        "hour",
                        "minute",
                        "milliseconds",
                        "microseconds",
                        "epoch");
            case "zone" -> pick("UTC", "Asia/Tokyo", "America/New_York", "europe/paris", "Asia/Kolkata");
            default -> other(column);
        };
    }

    private Object other(String column) {
        return switch (column) {
            case "p", "q" -> random.nextBoolean();
            case "ip", "net" -> InetTest.random(random);
            case "doc" -> json(3);
            case "day" -> timestamp().toLocalDate();
            case "ts" -> timestamp();
            case "tz" -> timestamp().toInstant(ZoneOffset.UTC);
            case "bin" -> pick(text(4).getBytes(UTF_8), new byte[] {-1, 1}, new byte[0]);
            default ->
                Stream.generate(() -> pick(null, 1, 2, 3))
                        .limit(random.nextInt(5))
                        .toList();
        };
    }

    private String json(int depth) {
        int shape = depth == 0 ? 0 : random.nextInt(5);
        Stream<String> parts = Stream.generate(() -> json(depth - 1)).limit(random.nextInt(4));
        return switch (shape) {
            case 0 -> pick("null", "true", "7", "-1.50", "12345678901234567890.123456789", "\"x\"", "\"\\u00e9\\n\"");
            case 1, 2 -> parts.collect(Collectors.joining(", ", "[", "]"));
            default ->
                parts.map(part -> pick("\"a\": ", "\"a\": ", "\"b c\": ") + part)
                        .collect(Collectors.joining(", ", "{", "}"));
        };
    }

    private String text(int longest) {
        return Stream.generate(() -> pick(
                        "a", "a", "a", "b", "A", " ", " ", "%", "é", "Ж", "ж", "東", "😀", "ß", "1", "\n", ".", "ｱ"))
                .limit(random.nextInt(longest))
                .collect(Collectors.joining());
    }

    private LocalDateTime timestamp() {
        return random.nextInt(3) > 0
                ? LocalDateTime.ofEpochSecond(
                        random.nextLong(-400_000_000L, 2_100_000_000L),
                        1000 * random.nextInt(1_000_000),
                        ZoneOffset.UTC)
                : LocalDateTime.parse(pick(
                        "2024-02-29T00:00",
                        "2024-01-31T23:59:59.999999",
                        "2021-01-03T12:00",
                        "2000-12-31T00:00",
                        "2024-03-10T02:30",
                        "2024-11-03T01:30",
                        "2024-11-03T06:30",
                        "2024-10-27T02:30",
                        "1969-12-31T23:59:59.5"));
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
