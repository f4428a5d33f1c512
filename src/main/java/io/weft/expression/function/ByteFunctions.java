package io.weft.expression.function;

import static io.weft.expression.function.Parameter.BYTES;
import static io.weft.expression.function.Parameter.INTEGER;
import static io.weft.expression.function.Parameter.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.lang3.StringUtils;

/** Hashes and encodings. Text is hashed as UTF-8. */
final class ByteFunctions {
    private static final Parameter<Encoding> ENCODING = Parameter.oneOf("encoding", Encoding.class);

    private enum Encoding {
        HEX,
        BASE64
    }

    /** The message does not quote the text, which may be a key in the wrong place. */
    private static final Parameter<String> HMAC_ALGORITHM = Parameter.parsed("digest", text -> {
        String digest = text.toUpperCase(Locale.ROOT).replace("SHA-", "SHA");
        if (!digest.matches("MD5|SHA(1|224|256|384|512)|SHA3-(224|256|384|512)")) {
            throw new BadValueException(
                    "the third argument of HMAC must be 'md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512', or one of 'sha3-224' to 'sha3-512'");
        }
        return "Hmac" + digest;
    });

    private ByteFunctions() {}

    @SuppressWarnings("deprecation") // MD5 and SHA-1 are here to match what other systems have stored.
    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        digest(table, "MD5", Hashing.md5());
        digest(table, "SHA1", Hashing.sha1());
        digest(table, "SHA256", Hashing.sha256());
        digest(table, "SHA512", Hashing.sha512());
        hmac(table.define(Type.VARCHAR, "HMAC"));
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

    private static void hmac(Definition definition) {
        List<Parameter<byte[]>> data =
                List.of(new Parameter<>("text", TEXT.acceptor(), text -> ((String) text).getBytes(UTF_8)), BYTES);
        for (Parameter<byte[]> message : data) {
            for (Parameter<byte[]> bytes : data) {
                Parameter<SecretKeySpec> key = new Parameter<>(
                        bytes.name(), bytes.acceptor(), bytes.reader().andThen(ByteFunctions::key));
                definition
                        .of(message, key, (first, second) -> hmac(first, second, "HmacSHA256"))
                        .of(message, key, HMAC_ALGORITHM, ByteFunctions::hmac);
            }
        }
    }

    private static String hmac(byte[] message, SecretKeySpec key, String algorithm) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(key);
            return HexFormat.of().formatHex(mac.doFinal(message));
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException("This Java runtime cannot compute " + algorithm, missing);
        }
    }

    /** An empty key is most likely a variable that was left blank, and anyone could compute its hashes. */
    private static SecretKeySpec key(byte[] bytes) {
        if (bytes.length == 0) {
            throw new BadValueException("the key of HMAC is empty");
        }
        return new SecretKeySpec(bytes, "HMAC");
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
