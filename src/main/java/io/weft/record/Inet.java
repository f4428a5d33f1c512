package io.weft.record;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An IPv4 or IPv6 address with the length of its netmask, like PostgreSQL's {@code inet}. A single address has the
 * longest mask, and a CIDR block a shorter one. It is only a value, and never resolves a name.
 *
 * <p>Values sort as in PostgreSQL: by family, network, mask length and then address. A block therefore comes right
 * before all that it contains, and they follow without a gap up to its {@link #last} address.
 *
 * @param family 4 or 6
 * @param high the first 64 bits. An IPv4 address is the upper half of them, so that one mask serves both families.
 * @param low the last 64 bits
 */
public record Inet(int family, long high, long low, int maskLength) implements Comparable<Inet> {
    public static final int IPV4 = 4;
    public static final int IPV6 = 6;

    /** An IPv4-mapped address, {@code ::ffff:a.b.c.d}, has these bits before its last 32. */
    private static final long MAPPED = 0xFFFF;

    private static final int MAPPED_PREFIX = 96;

    public Inet {
        if (maskLength < 0 || maskLength > bits(family)) {
            throw new IllegalArgumentException(
                    "the mask of an IPv" + family + " address has 0 to " + bits(family) + " bits");
        }
    }

    /** The length of an address of this family. */
    public static int bits(int family) {
        return switch (family) {
            case IPV4 -> Integer.SIZE;
            case IPV6 -> 2 * Long.SIZE;
            default -> throw new IllegalArgumentException("the family is 4 or 6");
        };
    }

    /** @throws IllegalArgumentException if the family has no address with this number */
    public static Inet ofNumber(BigInteger number, int family) {
        if (number.signum() < 0 || number.bitLength() > bits(family)) {
            throw new IllegalArgumentException(
                    "an IPv" + family + " address is a number from 0 to 2^" + bits(family) + " - 1");
        }
        BigInteger aligned = number.shiftLeft(bits(IPV6) - bits(family));
        return new Inet(family, aligned.shiftRight(Long.SIZE).longValue(), aligned.longValue(), bits(family));
    }

    /** The address as an unsigned number. The mask plays no part. */
    public BigInteger number() {
        byte[] bytes =
                ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
        return new BigInteger(1, Arrays.copyOf(bytes, bits(family) / Byte.SIZE));
    }

    public boolean isSingleAddress() {
        return maskLength == bits(family);
    }

    public Inet withMaskLength(int length) {
        return new Inet(family, high, low, length);
    }

    /** The address alone. */
    public Inet host() {
        return withMaskLength(bits(family));
    }

    /** The block with its host bits cleared, which is the least value that the block contains. */
    public Inet network() {
        return new Inet(family, high & highMask(), low & lowMask(), maskLength);
    }

    /** The block with all its host bits set. */
    public Inet broadcast() {
        return family == IPV4
                ? new Inet(family, (high | ~highMask()) & leadingOnes(Integer.SIZE), 0, maskLength)
                : new Inet(family, high | ~highMask(), low | ~lowMask(), maskLength);
    }

    /** The block's last address, which is the greatest value that the block contains. */
    public Inet last() {
        return broadcast().host();
    }

    /** Whether the other address or block lies within this block, or is the same block. */
    public boolean contains(Inet other) {
        return family == other.family
                && maskLength <= other.maskLength
                && ((high ^ other.high) & highMask()) == 0
                && ((low ^ other.low) & lowMask()) == 0;
    }

    /** Whether the address has the form {@code ::ffff:a.b.c.d}. */
    boolean isMapped() {
        return family == IPV6 && high == 0 && low >>> Integer.SIZE == MAPPED;
    }

    /** The IPv4 address or block that an IPv4-mapped one stands for. Any other value is returned unchanged. */
    public Inet unmapped() {
        return isMapped() && maskLength >= MAPPED_PREFIX
                ? new Inet(IPV4, low << Integer.SIZE, 0, maskLength - MAPPED_PREFIX)
                : this;
    }

    @Override
    public int compareTo(Inet other) {
        if (family != other.family) {
            return Integer.compare(family, other.family);
        }
        int networks =
                compare(high & highMask(), low & lowMask(), other.high & other.highMask(), other.low & other.lowMask());
        if (networks != 0) {
            return networks;
        }
        return maskLength != other.maskLength
                ? Integer.compare(maskLength, other.maskLength)
                : compare(high, low, other.high, other.low);
    }

    /**
     * Writes the stored form, which sorts as the values do and is no prefix of another: the family, the network's 4 or
     * 16 bytes and the mask length. A block is followed by its whole address, which may have host bits set.
     */
    void write(ByteSink sink) {
        sink.put(family);
        writeAddress(high & highMask(), low & lowMask(), sink);
        sink.put(maskLength);
        if (!isSingleAddress()) {
            writeAddress(high, low, sink);
        }
    }

    static Inet read(ByteSource source) {
        int family = source.get();
        Inet network = readAddress(family, source);
        int maskLength = source.get();
        return maskLength == bits(family)
                ? network
                : readAddress(family, source).withMaskLength(maskLength);
    }

    @Override
    public String toString() {
        return InetText.format(this);
    }

    private void writeAddress(long first, long second, ByteSink sink) {
        if (family == IPV4) {
            sink.putFixed(first >>> Integer.SIZE, Integer.BYTES);
        } else {
            sink.putFixed(first, Long.BYTES).putFixed(second, Long.BYTES);
        }
    }

    private static Inet readAddress(int family, ByteSource source) {
        return family == IPV4
                ? new Inet(family, source.getFixed(Integer.BYTES) << Integer.SIZE, 0, bits(family))
                : new Inet(family, source.getFixed(Long.BYTES), source.getFixed(Long.BYTES), bits(family));
    }

    private long highMask() {
        return leadingOnes(maskLength);
    }

    private long lowMask() {
        return leadingOnes(maskLength - Long.SIZE);
    }

    private static long leadingOnes(int count) {
        return count <= 0 ? 0 : -1L << (Long.SIZE - Math.min(count, Long.SIZE));
    }

    private static int compare(long high, long low, long otherHigh, long otherLow) {
        return high != otherHigh ? Long.compareUnsigned(high, otherHigh) : Long.compareUnsigned(low, otherLow);
    }
}
