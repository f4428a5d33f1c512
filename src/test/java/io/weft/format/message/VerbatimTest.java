package io.weft.format.message;

import static io.weft.format.message.TopicFixtures.all;
import static io.weft.format.message.TopicFixtures.decimal;
import static io.weft.format.message.TopicFixtures.logical;
import static io.weft.format.message.TopicFixtures.record;
import static io.weft.format.message.TopicFixtures.topic;
import static io.weft.format.message.TopicFixtures.withoutRegistry;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.format.Format;
import io.weft.format.MessageDecoder;
import io.weft.format.MessageEncoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.format.Projection;
import io.weft.format.Verbatim;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class VerbatimTest {
    private static final List<String> TYPES = List.of(
            "'string'",
            "'string'",
            "'long'",
            "'int'",
            "'boolean'",
            "'double'",
            "'float'",
            "'bytes'",
            decimal(9, 2),
            decimal(30, 4),
            logical("int", "date"),
            logical("int", "time-millis"),
            logical("long", "timestamp-micros"),
            "{'type':'enum','name':'E#','symbols':['A','B','C']}",
            "{'type':'fixed','name':'F#','size':3,'logicalType':'decimal','precision':5}");

    /** Messages are sound, or have a byte changed or cut off, so that rejects are compared too. */
    @Property(tries = 120, seed = "20240131")
    void copyingBytesGivesWhatConvertingValuesDoes(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> types = IntStream.range(0, 1 + random.nextInt(8))
                .mapToObj(index -> TYPES.get(random.nextInt(TYPES.size())).replace("#", "" + index))
                .toList();
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, types.size()).boxed().toList());
        MessageSettings input = topic(Format.AVRO, schema(types, order, random));
        if (random.nextBoolean()) {
            Collections.shuffle(order, random);
        }
        MessageFormats formats = withoutRegistry();
        MessageSource source = formats.source(input);
        MessageEncoder writer = formats.encoder(input, source.type());
        MessageEncoder encoder = formats.encoder(topic(Format.AVRO, schema(types, order, random)), source.type());
        order.forEach(field -> assertThat(source.encodingOf(field)).isPresent().isEqualTo(encoder.encodingOf(field)));
        MessageDecoder byValue = all(source);
        MessageDecoder verbatim = source.decoder(new Projection(Set.copyOf(order), Set.copyOf(order)));

        for (int round = 0; round < 100; round++) {
            byte[] message = writer.encode(IntStream.range(0, types.size())
                    .mapToObj(field ->
                            value(types.get(field), source.type().field(field).type(), random))
                    .toArray());
            if (round % 10 == 9) {
                message = Arrays.copyOf(message, random.nextInt(message.length));
            } else if (round % 2 == 1) {
                message[random.nextInt(message.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(3) - 1);
            }
            assertThat(outcome(verbatim, encoder, message)).isEqualTo(outcome(byValue, encoder, message));
        }
    }

    @Test
    void handsOverBytesUnlessAnEncoderWouldWriteOthers() {
        MessageSource source = withoutRegistry().source(topic(Format.AVRO, record("R", "v " + decimal(9, 2))));
        MessageDecoder decoder = source.decoder(new Projection(Set.of(0), Set.of(0)));
        assertThat(decoder.decode(new byte[] {2, 5}).values()[0]).isInstanceOf(Verbatim.class);
        assertThat(decoder.decode(new byte[] {4, 0, 5}).values()[0]).isEqualTo(new BigDecimal("0.05"));
    }

    private static String outcome(MessageDecoder decoder, MessageEncoder encoder, byte[] message) {
        String step = "read ";
        try {
            Object[] row = decoder.decode(message).values();
            step = "write ";
            return HexFormat.of().formatHex(encoder.encode(row));
        } catch (BadValueException fault) {
            return step + fault.getMessage();
        }
    }

    private static String schema(List<String> types, List<Integer> order, Random random) {
        List<String> forms = List.of("%s", "['null',%s]", "[%s,'null']");
        return record(
                "R",
                order.stream()
                        .map(field ->
                                "f" + field + " " + forms.get(random.nextInt(3)).formatted(types.get(field)))
                        .toArray(String[]::new));
    }

    private static Object value(String schema, Type type, Random random) {
        long number = random.nextLong() >> random.nextInt(Long.SIZE);
        return switch (type.kind()) {
            case VARCHAR ->
                schema.contains("enum") ? "B" : "a".repeat(random.nextInt(20)) + (random.nextInt(4) == 0 ? "é東" : "");
            case BIGINT -> number;
            case INT -> (int) number;
            case BOOLEAN -> random.nextBoolean();
            case DOUBLE -> Double.longBitsToDouble(number);
            case REAL -> random.nextFloat();
            case VARBINARY -> new byte[random.nextInt(4)];
            case DATE -> LocalDate.ofEpochDay((int) number);
            case TIME -> LocalTime.ofSecondOfDay(random.nextInt(86_400));
            case TIMESTAMPTZ -> Instant.ofEpochMilli(number / 1000);
            default -> {
                Type.Decimal decimal = (Type.Decimal) type;
                yield new BigDecimal(
                        BigInteger.valueOf(number).remainder(BigInteger.TEN.pow(decimal.precision())), decimal.scale());
            }
        };
    }
}
