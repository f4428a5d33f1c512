package io.weft.merge.reject;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.merge.Destination;
import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.merge.count.RejectReason;
import io.weft.plan.Plan;
import org.apache.commons.lang3.StringUtils;

/** Writes the reject of a row that a database refused after its record had gone to the outputs. */
public final class RefusalWriter {
    private final RejectWriter writer;
    private final String topology;
    private final int index;
    private final int room;

    public RefusalWriter(Plan plan, Destination rejects) {
        this.writer = new RejectWriter(plan, rejects);
        this.topology = plan.name();
        this.index = plan.rejectsIndex();
        this.room = rejects.room();
    }

    public Message write(String output, String reason, InputRecord record) {
        return writer.write(record, new Rejection(RejectReason.OUTPUT, output + ": " + reason), output);
    }

    /** For a row that no one record made, such as a group's. The row stands in for the record. */
    public Message write(String output, String reason, long offset, String row) {
        ObjectNode reject = RejectWriter.head(topology, RejectReason.OUTPUT, output + ": " + reason);
        ObjectNode source = reject.putObject("source").put("output", output).put("offset", offset);
        reject.put("record", StringUtils.abbreviate(row, room / 8));
        return new Message(
                index, source.toString().getBytes(UTF_8), reject.toString().getBytes(UTF_8));
    }
}
