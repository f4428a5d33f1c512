package io.weft.record;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Weft's own compact form of a row, for stores and its own topics. It has only the chosen fields and no names, so
 * whatever holds such rows also holds a fingerprint of their type.
 *
 * <p>Layout: for each eight fields, a byte with a bit set for each that is not null, and then those values. Whole
 * numbers, dates and times are varints; text, bytes and a decimal's digits have their length in front; an array or map
 * has its size, and a presence byte before each value.
 */
public final class RowCodec {
    private final RecordType type;
    private final int[] fields;
    private final ValueCodec[] codecs;

    private record ValueCodec(BiConsumer<Object, ByteSink> writer, Function<ByteSource, Object> reader) {}

    public RowCodec(RecordType type) {
        this(type, IntStream.range(0, type.size()).boxed().toList());
    }

    public RowCodec(RecordType type, Collection<Integer> chosen) {
        this.type = type;
        this.fields = chosen.stream().mapToInt(Integer::intValue).sorted().toArray();
        this.codecs = IntStream.of(fields)
                .mapToObj(field -> codec(type.field(field).type()))
                .toArray(ValueCodec[]::new);
    }

    public RecordType type() {
        return type;
    }

    /** Equal for two codecs only if each reads what the other wrote, with the same meaning. */
    public String layout() {
        return IntStream.of(fields)
                .mapToObj(field -> type.field(field).toString())
                .collect(Collectors.joining(", "));
    }

    public byte[] encode(Object[] row) {
        ByteSink sink = new ByteSink();
        write(row, sink);
        return sink.toArray();
    }

    public void write(Object[] row, ByteSink sink) {
        for (int start = 0; start < fields.length; start += Byte.SIZE) {
            int end = Math.min(start + Byte.SIZE, fields.length);
            int present = 0;
            for (int i = start; i < end; i++) {
                present |= row[fields[i]] == null ? 0 : 1 << (i - start);
            }
            sink.put(present);
            for (int i = start; i < end; i++) {
                Object value = row[fields[i]];
                if (value instanceof String text) {
                    sink.putText(text);
                } else if (value instanceof RawText raw) {
                    sink.putUnsigned(raw.textLength()).put(raw.message(), raw.textOffset(), raw.textLength());
                } else if (value != null) {
                    codecs[i].writer().accept(value, sink);
                }
            }
        }
    }

    public Object[] read(ByteSource source) {
        Object[] row = new Object[type.size()];
        int present = 0;
        for (int i = 0; i < fields.length; i++) {
            present = i % Byte.SIZE == 0 ? source.get() : present >>> 1;
            if ((present & 1) != 0) {
                row[fields[i]] = codecs[i].reader().apply(source);
            }
        }
        return row;
    }

    private static ValueCodec codec(Type type) {
        return switch (type.kind()) {
            case BOOLEAN ->
                new ValueCodec((value, sink) -> sink.put((Boolean) value ? 1 : 0), source -> source.get() == 1);
            case INT ->
                new ValueCodec((value, sink) -> sink.putSigned((Integer) value), source -> (int) source.getSigned());
            case BIGINT -> new ValueCodec((value, sink) -> sink.putSigned((Long) value), ByteSource::getSigned);
            case REAL ->
                new ValueCodec(
                        (value, sink) -> sink.putFixed(Float.floatToIntBits((Float) value), Float.BYTES),
                        source -> Float.intBitsToFloat((int) source.getFixed(Float.BYTES)));
            case DOUBLE ->
                new ValueCodec(
                        (value, sink) -> sink.putFixed(Double.doubleToLongBits((Double) value), Double.BYTES),
                        source -> Double.longBitsToDouble(source.getFixed(Double.BYTES)));
            case DECIMAL ->
                new ValueCodec(
                        (value, sink) -> sink.putSized(
                                        ((BigDecimal) value).unscaledValue().toByteArray())
                                .putSigned(((BigDecimal) value).scale()),
                        source -> new BigDecimal(new BigInteger(source.getSized()), (int) source.getSigned()));
            case VARCHAR -> new ValueCodec((value, sink) -> sink.putText((String) value), ByteSource::getText);
            case VARBINARY -> new ValueCodec((value, sink) -> sink.putSized((byte[]) value), ByteSource::getSized);
            case DATE ->
                new ValueCodec(
                        (value, sink) -> sink.putSigned(((LocalDate) value).toEpochDay()),
                        source -> LocalDate.ofEpochDay(source.getSigned()));
            case TIME ->
                new ValueCodec(
                        (value, sink) -> sink.putUnsigned(((LocalTime) value).toNanoOfDay()),
                        source -> LocalTime.ofNanoOfDay(source.getUnsigned()));
            case TIMESTAMP ->
                new ValueCodec(
                        (value, sink) -> writeInstant(((LocalDateTime) value).toInstant(ZoneOffset.UTC), sink),
                        source -> LocalDateTime.ofEpochSecond(source.getSigned(), source.getCount(), ZoneOffset.UTC));
            case TIMESTAMPTZ ->
                new ValueCodec(
                        (value, sink) -> writeInstant((Instant) value, sink),
                        source -> Instant.ofEpochSecond(source.getSigned(), source.getCount()));
            case INET -> new ValueCodec((value, sink) -> ((Inet) value).write(sink), Inet::read);
            case ARRAY -> array(nullable(codec(((Type.ArrayOf) type).element())));
            case MAP -> map(nullable(codec(((Type.MapOf) type).value())));
            case ROW -> {
                RowCodec nested = new RowCodec((RecordType) type);
                yield new ValueCodec((value, sink) -> nested.write((Object[]) value, sink), nested::read);
            }
        };
    }

    private static void writeInstant(Instant instant, ByteSink sink) {
        sink.putSigned(instant.getEpochSecond()).putUnsigned(instant.getNano());
    }

    private static ValueCodec nullable(ValueCodec codec) {
        return new ValueCodec(
                (value, sink) -> {
                    sink.put(value == null ? 0 : 1);
                    if (value != null) {
                        codec.writer().accept(value, sink);
                    }
                },
                source -> source.get() == 0 ? null : codec.reader().apply(source));
    }

    private static ValueCodec array(ValueCodec element) {
        return new ValueCodec(
                (value, sink) -> {
                    sink.putUnsigned(((List<?>) value).size());
                    ((List<?>) value).forEach(item -> element.writer().accept(item, sink));
                },
                source -> {
                    Object[] items = new Object[source.getCount()];
                    Arrays.setAll(items, unused -> element.reader().apply(source));
                    return Arrays.asList(items);
                });
    }

    private static ValueCodec map(ValueCodec element) {
        return new ValueCodec(
                (value, sink) -> {
                    sink.putUnsigned(((Map<?, ?>) value).size());
                    ((Map<?, ?>) value)
                            .forEach((key, item) -> element.writer().accept(item, sink.putText((String) key)));
                },
                source -> {
                    Map<String, Object> map = new LinkedHashMap<>();
                    for (int left = source.getCount(); left > 0; left--) {
                        map.put(source.getText(), element.reader().apply(source));
                    }
                    return map;
                });
    }
}
