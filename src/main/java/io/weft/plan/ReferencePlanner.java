package io.weft.plan;

import io.weft.connector.xref.Ids;
import io.weft.expression.Expression;
import io.weft.expression.Rewriting;
import io.weft.expression.Scope;
import io.weft.record.Field;
import io.weft.record.Type;
import io.weft.support.Position;
import io.weft.topology.ReferenceSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/** Plans one reference against the pipes before it. */
final class ReferencePlanner {
    private final Compiler compiler;
    private final ReferenceSpec spec;
    private final Source source;
    private final int slot;

    ReferencePlanner(Compiler compiler, ReferenceSpec spec, Source source, int slot) {
        this.compiler = compiler;
        this.spec = spec;
        this.source = source;
        this.slot = slot;
    }

    /** @param first whether its keys are what {@code _key} means */
    ReferencePlan plan(Scope earlier, boolean first) {
        List<Integer> within = groupsNeeded(earlier);
        Scope probing = earlier.entering(within);
        List<ReferencePlan.Key> keys = spec.match().stream()
                .flatMap(match -> key(match, probing).stream())
                .toList();
        Scope matching = matchingScope(
                first
                        ? earlier.withKeys(
                                keys.stream().map(ReferencePlan.Key::probe).toList())
                        : earlier,
                within);
        return new ReferencePlan(
                spec,
                source,
                slot,
                within,
                keys,
                compiler.condition(spec.where(), matching),
                spec.orderBy().stream()
                        .flatMap(text -> compiler.ordering(text, matching).stream())
                        .toList(),
                spec.id().stream()
                        .flatMap(name -> keyField(name.text(), name.position()).stream())
                        .toList(),
                Set.of());
    }

    Scope.Pipe pipe(List<Integer> within) {
        List<Integer> groups = new ArrayList<>(within);
        if (spec.multiple() == ReferenceSpec.Multiple.ALL) {
            groups.add(slot);
        }
        return new Scope.Pipe(spec.name(), slot, source.type(), List.copyOf(groups));
    }

    /** While it is matched, even a grouped reference is seen one row at a time. */
    private Scope matchingScope(Scope earlier, List<Integer> within) {
        return earlier.with(new Scope.Pipe(spec.name(), slot, source.type(), within))
                .entering(within);
    }

    /**
     * A reference that reads rows of a group is looked up per row of it. This finds the outermost group in which its
     * expressions make sense or, if they are wrong anywhere, the one that leaves the fewest mistakes.
     */
    private List<Integer> groupsNeeded(Scope earlier) {
        List<List<Integer>> candidates = Stream.concat(
                        Stream.of(List.<Integer>of()),
                        earlier.pipes().stream().filter(Scope.Pipe::isGrouped).map(Scope.Pipe::groups))
                .toList();
        return Collections.min(
                candidates,
                Comparator.<List<Integer>>comparingLong(within -> mistakes(earlier, within))
                        .thenComparingInt(List::size));
    }

    private long mistakes(Scope earlier, List<Integer> within) {
        return spec.match().stream()
                        .filter(match -> !Compiler.compiles(match.expression(), earlier.entering(within)))
                        .count()
                + Stream.ofNullable(spec.where())
                        .filter(where -> !Compiler.compiles(where, matchingScope(earlier, within)))
                        .count();
    }

    private Optional<ReferencePlan.Key> key(ReferenceSpec.Match match, Scope scope) {
        Optional<Integer> field = keyField(match.field(), match.position());
        Optional<Expression> probe = compiler.compile(match.expression(), scope);
        if (field.isEmpty() || probe.isEmpty()) {
            return Optional.empty();
        }
        Field own = source.type().field(field.get());
        if (source instanceof Source.Jdbc database) {
            database.rows()
                    .whyNoKey(field.get())
                    .ifPresent(why -> compiler.problems().add(match.position(), why));
        }
        Type other = probe.get().type();
        boolean comparable = own.type().kind() == other.kind()
                || (own.type().kind().isNumber() && other.kind().isNumber())
                || (source instanceof Source.Xref && Ids.canBe(other));
        if (!comparable) {
            String text = match.expression().text();
            compiler.problems()
                    .add(
                            match.position(),
                            spec.name() + "." + own.name() + " is " + own.type() + " but " + text + " is " + other
                                    + ", so they would never match. Give both one type under 'types', or write CAST("
                                    + text + " AS " + own.type() + ").");
        }
        return Optional.of(new ReferencePlan.Key(field.get(), probeFor(own, probe.get())));
    }

    /** The ids of lists and the keys of sequences are stored as they were spelled, so only other sources match UUIDs in any case. */
    private Expression probeFor(Field field, Expression probe) {
        if (source instanceof Source.Sequence) {
            return SequenceSources.limited(probe);
        }
        boolean uuid = field.trait() == Field.Trait.UUID || probe.trait() == Field.Trait.UUID;
        return uuid && !(source instanceof Source.Xref) ? Rewriting.asUuid(probe) : probe;
    }

    /** Takes the field's name alone, or with the reference's in front. */
    private Optional<Integer> keyField(String name, Position position) {
        String bare = source.type().indexOf(name) >= 0 ? name : Strings.CI.removeStart(name, spec.name() + ".");
        Optional<Integer> field = compiler.field(spec.name(), source.type(), bare, position);
        field.map(index -> source.type().field(index).type())
                .filter(type -> type.kind().isNested())
                .ifPresent(type -> compiler.problems()
                        .add(position, "'" + name + "' is " + type + ", which cannot be a key. Choose a plain field."));
        return field;
    }
}
