package io.weft.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class InetTest {
    private final Random random = new Random(16);
    private final List<Inet> values =
            Stream.generate(() -> random(random)).limit(300).toList();

    /** Most bytes are 0 or 255, so that blocks often contain each other and IPv6 addresses have runs of zeros. */
    public static Inet random(Random random) {
        int family = random.nextBoolean() ? Inet.IPV4 : Inet.IPV6;
        byte[] bytes = new byte[Inet.bits(family) / Byte.SIZE];
        for (int i = random.nextBoolean() ? 0 : random.nextInt(bytes.length); i < bytes.length; i++) {
            bytes[i] = (byte) (random.nextInt(3) > 0 ? 0 : random.nextBoolean() ? 255 : random.nextInt(256));
        }
        Inet address = Inet.ofNumber(new BigInteger(1, bytes), family);
        return random.nextBoolean() ? address : address.withMaskLength(random.nextInt(Inet.bits(family) + 1));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            255.255.255.255/32,                      255.255.255.255
            0.0.0.0/0,                               0.0.0.0/0
            10.1.2.3/8,                              10.1.2.3/8
            ::,                                      ::
            1::/16,                                  1::/16
            2001:0DB8:0000:0000:0001:0000:0000:0001, 2001:db8::1:0:0:1
            1:2:3:4:5:6:7::,                         1:2:3:4:5:6:7:0
            ::2:3:4:5:6:7:8,                         0:2:3:4:5:6:7:8
            ::FFFF:a00:1,                            ::ffff:10.0.0.1
            ::a00:1,                                 ::10.0.0.1
            1:2:3:4:5:6:10.0.0.1,                    1:2:3:4:5:6:a00:1
            64:ff9b::10.0.0.1/96,                    64:ff9b::a00:1/96
            """)
    void eachValueHasOneSpelling(String written, String spelled) {
        assertThat(Texts.format(Texts.parse(written, Type.INET))).isEqualTo(spelled);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "localhost",
                "1",
                "167772161",
                "1.2.3",
                "1.2.3.",
                "1.2.3.4.5",
                "256.0.0.1",
                "01.2.3.4",
                "1.2.3.4/",
                "1.2.3.4/33",
                "1.2.3.4/08",
                "1.2.3.4/-1",
                "1.2.3.4:80",
                "1.2.3.4 /8",
                "１.2.3.4",
                "0x1.2.3.4",
                ":",
                ":::",
                ":1::",
                "1:",
                "1::2:",
                "1::2::3",
                "1:::2",
                "12345::",
                "g::",
                "1:2:3:4:5:6:7",
                "1:2:3:4:5:6:7:8:",
                "1:2:3:4:5:6:7:8:9",
                "1:2:3:4:5:6:7:8::",
                "1::2:3:4:5:6:7:8",
                "1:2:3:4:5:6:7:1.2.3.4",
                "::1.2.3",
                "::1.2.3.4:5",
                "::01.2.3.4",
                "1.2.3.4::",
                "::/129",
                "[::1]",
                "fe80::1%1"
            })
    void anythingElseIsRefused(String text) {
        assertThatThrownBy(() -> Texts.parse(text, Type.INET))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining("'" + text + "' is not a value of type INET");
    }

    @Test
    void aNumberIsRefusedWithTheWayToReadIt() {
        assertThatThrownBy(() -> Texts.parse("16909060", Type.INET)).hasMessageContaining("TO_INET");
    }

    @Test
    void everyFormReadsBack() {
        RowCodec codec = new RowCodec(RecordType.of(new Field("ip", Type.INET)));
        for (Inet value : values) {
            assertThat(InetText.usualSpellings(value))
                    .contains(value.toString())
                    .allMatch(text -> InetText.parse(text).equals(value));
            assertThat(codec.read(new ByteSource(codec.encode(new Object[] {value}))))
                    .containsExactly(value);
            assertThat(OrderedBytes.read(new ByteSource(ordered(value)), Type.INET))
                    .isEqualTo(value);
            assertThat(Inet.ofNumber(value.number(), value.family())).isEqualTo(value.host());
        }
    }

    @Test
    void storedBytesSortAsTheValuesDoAndNoneIsAPrefixOfAnother() {
        for (Inet left : values) {
            assertThat(values).allMatch(right -> {
                byte[] one = ordered(left);
                byte[] other = ordered(right);
                return Integer.signum(Arrays.compareUnsigned(one, other)) == Integer.signum(left.compareTo(right))
                        && Arrays.mismatch(one, other) < Math.min(one.length, other.length);
            });
        }
    }

    @Test
    void aBlockContainsExactlyWhatLiesBetweenItsNetworkAndItsLastAddress() {
        for (Inet block : values) {
            assertThat(values)
                    .allMatch(value -> block.contains(value)
                            == (block.network().compareTo(value) <= 0 && value.compareTo(block.last()) <= 0));
        }
    }

    private static byte[] ordered(Inet value) {
        ByteSink sink = new ByteSink();
        OrderedBytes.write(value, sink);
        return sink.toArray();
    }
}
