package io.weft.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.expression.Expression;
import io.weft.format.Projection;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.record.Frame;
import io.weft.record.RowCodec;
import io.weft.store.StoreLayout;
import io.weft.support.FileFailures;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a reference's store holds, and the name that says so: any change that matters gives another store. */
public final class StorePlan {
    private final ReferencePlan reference;
    private final StoreLayout layout;
    private final List<Expression> conditions;

    public StorePlan(ReferencePlan reference) {
        this.reference = reference;
        // A change event may leave values out. They then come from the stored row, so that must be whole and be there.
        boolean changeEvents = reference.source().hasChangeEvents();
        this.conditions = changeEvents ? List.of() : reference.ownConditions();
        this.layout = new StoreLayout(
                new RowCodec(
                        reference.type(), changeEvents ? reference.projection().used() : reference.stored()),
                IntStream.of(reference.keyFields()).boxed().toList(),
                reference.keyEncoding(),
                reference.id(),
                conditions.isEmpty() ? row -> true : this::mayMatch,
                StoreLayout.Source.FILE);
    }

    /** For a file, or for rows that are given outright. */
    public StoreLayout layout() {
        return layout;
    }

    /** Like {@link #layout}, but the store keeps only the wanted rows. */
    public StoreLayout layoutKeeping(Predicate<Object[]> wanted) {
        return new StoreLayout(
                layout.codec(),
                layout.keyFields(),
                layout.keyEncoding(),
                layout.idFields(),
                wanted.and(layout.keeps()),
                layout.source());
    }

    /**
     * What to decode of a record. Text that the store only copies may stay bytes.
     *
     * @param givesRawText whether the decoder can leave a field so
     */
    public Projection projection(IntPredicate givesRawText) {
        Set<Integer> used = reference.projection().used();
        Set<Integer> raw = used.stream().filter(givesRawText::test).collect(Collectors.toCollection(HashSet::new));
        conditions.forEach(condition -> condition.uses().forEach(use -> raw.remove(use.field())));
        IntStream.range(0, layout.keyFields().size())
                .filter(part -> !layout.keyEncoding().isExact(part))
                .forEach(part -> raw.remove(layout.keyFields().get(part)));
        layout.idFields().forEach(raw::remove);
        return new Projection(used, raw);
    }

    /** The failure for a reference that has rows, of which none can ever match. */
    public RunFailedException noJoinKeys(String source) {
        String fields = layout.keyFields().stream()
                .map(field -> "'" + reference.type().field(field).name() + "'")
                .collect(Collectors.joining(" and "));
        return new RunFailedException(
                "No row of the " + source + " has a value for " + fields + ", so the reference '" + reference.name()
                        + "' would match no record. Check that 'match' and 'types' name the field as the rows do. A value that is only in the Kafka key"
                        + " must be put into the rows too.");
    }

    /** Every store of this reference has a folder that starts so. */
    public String prefix() {
        return Hashing.murmur3_32_fixed().hashString(reference.name(), UTF_8) + "-";
    }

    /**
     * @param source all that identifies the data and the way it is decoded
     * @param files whose content counts too
     */
    public String folderName(String source, Stream<Path> files) {
        return folderName(StoreLayout.VERSION, source, files);
    }

    /** The name in a format version. It must never change for an earlier one, or that store could not be carried over. */
    public String folderName(int version, String source, Stream<Path> files) {
        Hasher hasher = Hashing.murmur3_128().newHasher().putInt(version);
        Stream.of(
                        source,
                        reference.type(),
                        layout.codec().layout(),
                        layout.keyFields(),
                        reference.keyFingerprint(),
                        layout.idFields(),
                        conditions.stream().map(Expression::identity).toList())
                .forEach(part -> hasher.putString(part + "\n", UTF_8));
        files.forEach(file -> {
            try {
                MoreFiles.asByteSource(file).copyTo(Funnels.asOutputStream(hasher));
            } catch (IOException failure) {
                throw FileFailures.cannot("read " + file, failure);
            }
        });
        return prefix() + hasher.hash();
    }

    /** Deletes the stores that this reference had under other plans. */
    public void removeOthers(Path current) {
        StoreFolders.removeIf(
                requireNonNull(current.getParent()),
                name -> name.startsWith(prefix())
                        && !name.equals(current.getFileName().toString()));
    }

    /** A row on which a condition fails is kept, so that the records that meet it are rejected and not missed. */
    private boolean mayMatch(Object[] row) {
        Frame frame = new Frame(reference.slot() + 1).with(reference.slot(), row);
        try {
            return conditions.stream().allMatch(condition -> condition.holds(frame));
        } catch (BadValueException failure) {
            return true;
        }
    }
}
