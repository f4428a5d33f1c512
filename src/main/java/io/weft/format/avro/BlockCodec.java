package io.weft.format.avro;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.xerial.snappy.Snappy;

/**
 * The standard codecs of a container's blocks. Avro's own classes decompress without a limit, which would let a small
 * file fill the heap.
 */
enum BlockCodec {
    NULL,
    DEFLATE,
    SNAPPY,
    BZIP2,
    XZ,
    ZSTANDARD;

    /** The most bytes of a block, packed or not. Writers make blocks of 64 KB unless told otherwise. */
    static final int MOST_BYTES = 64 * 1024 * 1024;

    /** What the strongest preset of xz needs, in KB. */
    private static final int XZ_MEMORY = 66 * 1024;

    static Optional<BlockCodec> named(String name) {
        return Stream.of(values())
                .filter(codec -> codec.name().equalsIgnoreCase(name))
                .findFirst();
    }

    byte[] unpack(byte[] block) throws IOException {
        InputStream packed = new ByteArrayInputStream(block);
        return switch (this) {
            case NULL -> block;
            case DEFLATE -> inflate(packed);
            case SNAPPY -> unsnap(block);
            case BZIP2 -> drain(new BZip2CompressorInputStream(packed));
            case XZ ->
                drain(XZCompressorInputStream.builder()
                        .setInputStream(packed)
                        .setMemoryLimitKiB(XZ_MEMORY)
                        .get());
            case ZSTANDARD -> drain(new ZstdCompressorInputStream(packed));
        };
    }

    static IOException tooLarge() {
        return new IOException("a block is larger than the limit of " + MOST_BYTES + " bytes");
    }

    private static byte[] inflate(InputStream packed) throws IOException {
        Inflater inflater = new Inflater(true);
        try {
            return drain(new InflaterInputStream(packed, inflater, 8192));
        } finally {
            inflater.end();
        }
    }

    private static byte[] drain(InputStream stream) throws IOException {
        try (stream) {
            List<byte[]> chunks = new ArrayList<>();
            long size = 0;
            for (byte[] chunk = stream.readNBytes(1 << 16); chunk.length > 0; chunk = stream.readNBytes(1 << 16)) {
                size += chunk.length;
                if (size > MOST_BYTES) {
                    throw tooLarge();
                }
                chunks.add(chunk);
            }
            return Bytes.concat(chunks.toArray(byte[][]::new));
        }
    }

    /** The block ends in a checksum of its unpacked bytes. */
    private static byte[] unsnap(byte[] block) throws IOException {
        int length = block.length - Integer.BYTES;
        if (length <= 0 || !Snappy.isValidCompressedBuffer(block, 0, length)) {
            throw new IOException("a block is not valid snappy");
        }
        int size = Snappy.uncompressedLength(block, 0, length);
        if (size < 0 || size > MOST_BYTES) {
            throw tooLarge();
        }
        byte[] bytes = new byte[size];
        Snappy.uncompress(block, 0, length, bytes, 0);
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        if ((int) checksum.getValue() != ByteBuffer.wrap(block).getInt(length)) {
            throw new IOException("a block's checksum is wrong");
        }
        return bytes;
    }
}
