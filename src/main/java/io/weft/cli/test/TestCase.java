package io.weft.cli.test;

import io.weft.merge.count.RejectReason;
import io.weft.support.Position;
import io.weft.topology.Overrides;
import io.weft.topology.yaml.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One test. Rows stay YAML until the plan says what their types are.
 *
 * @param lists what each xref list holds at the start
 * @param outputs the rows expected of each output that is checked
 */
public record TestCase(
        String name,
        Position position,
        Path topology,
        Overrides overrides,
        Map<String, Rows> references,
        Map<String, Rows> lists,
        Rows input,
        Map<String, Rows> outputs,
        List<ExpectedReject> rejects) {
    public record Rows(Position position, List<Node.Mapping> rows) {}

    /**
     * @param message a part of the reject's message
     * @param row the input row's number, from 1, if it is checked
     */
    public record ExpectedReject(
            RejectReason reason, String message, @Nullable Integer row) {
        @Override
        public String toString() {
            return (row == null ? "" : "row " + row + ", ") + reason + (message.isEmpty() ? "" : ": " + message);
        }
    }
}
