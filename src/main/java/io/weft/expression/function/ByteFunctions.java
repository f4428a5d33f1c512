package io.weft.expression.function;

import static io.weft.expression.function.Parameter.BYTES;
import static io.weft.expression.function.Parameter.INTEGER;
import static io.weft.expression.function.Parameter.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.weft.record.Type;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Hashes and encodings. Text is hashed as UTF-8. */
final class ByteFunctions {
    private static final Parameter<Encoding> ENCODING = Parameter.oneOf("encoding", Encoding.class);

    private enum Encoding {
        HEX,
        BASE64
    }

    private ByteFunctions() {}

    @SuppressWarnings("deprecation") // MD5 and SHA-1 are here to match what other systems have stored.
    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        digest(table, "MD5", Hashing.md5());
        digest(table, "SHA1", Hashing.sha1());
        digest(table, "SHA256", Hashing.sha256());
        digest(table, "SHA512", Hashing.sha512());
        ofBytes(
                table.define(Type.BIGINT, "CRC32"),
                bytes -> Hashing.crc32().hashBytes(bytes).padToLong());
        ofBytes(
                table.define(Type.BIGINT, "FARM_FINGERPRINT"),
                bytes -> Hashing.farmHashFingerprint64().hashBytes(bytes).asLong());
        table.define(Type.VARCHAR, "TO_HEX")
                .form(
                        List.of(INTEGER),
                        arguments -> values -> values[0] instanceof Integer number
                                ? Integer.toHexString(number)
                                : Long.toHexString((Long) values[0]));
        table.define(Type.VARCHAR, "ENCODE")
                .of(BYTES, ENCODING, ByteFunctions::encode)
                .of(TEXT, ENCODING, (text, encoding) -> encode(text.getBytes(UTF_8), encoding));
        table.define(Type.VARBINARY, "DECODE").of(TEXT, ENCODING, (text, encoding) -> {
            String compact = StringUtils.deleteWhitespace(text);
            return encoding == Encoding.HEX
                    ? HexFormat.of().parseHex(compact)
                    : Base64.getDecoder().decode(compact);
        });
        table.define(Type.VARCHAR, "URL_ENCODE").of(TEXT, text -> {
            SizeLimits.characters(3L * text.getBytes(UTF_8).length);
            return URLEncoder.encode(text, UTF_8);
        });
        // Decoding as Latin-1 keeps every byte, so that bytes which are not UTF-8 then cause an error and are not
        // silently replaced.
        table.define(Type.VARCHAR, "URL_DECODE")
                .of(
                        TEXT,
                        text -> Casts.utf8(URLDecoder.decode(
                                        new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1),
                                        StandardCharsets.ISO_8859_1)
                                .getBytes(StandardCharsets.ISO_8859_1)));
        return table;
    }

    private static void digest(FunctionTable table, String name, HashFunction hash) {
        ofBytes(table.define(Type.VARCHAR, name), bytes -> hash.hashBytes(bytes).toString());
    }

    private static void ofBytes(Definition definition, Definition.One<byte[]> body) {
        definition.of(TEXT, text -> body.apply(text.getBytes(UTF_8))).of(BYTES, body);
    }

    private static String encode(byte[] bytes, Encoding encoding) {
        SizeLimits.characters(encoding == Encoding.HEX ? 2L * bytes.length : 4L * bytes.length / 3);
        return encoding == Encoding.HEX
                ? HexFormat.of().formatHex(bytes)
                : Base64.getEncoder().encodeToString(bytes);
    }
}
