package io.weft.connector.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.format.json.JsonText;
import io.weft.record.Type;
import io.weft.testing.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;

/** A run from a file that looks each record's {@code acct} up in a service, whose address is {@code ${HOST}}. */
final class ScoreJob {
    static final String BY_ID = "types: {id: VARCHAR, score: INT}, match: {id: t.acct}";
    private static final ObjectMapper JSON = new ObjectMapper();

    final Job job;

    ScoreJob(Path folder, StubService service) {
        this.job = new Job(folder).with("HOST", service.address());
    }

    /** @param keys one record for each, numbered from 1 in {@code n} */
    Job of(String http, String beside, String... keys) {
        String records = IntStream.range(0, keys.length)
                .mapToObj(i -> "{\"n\": " + (i + 1) + ", \"acct\": " + JsonText.write(keys[i], Type.VARCHAR) + "}\n")
                .collect(Collectors.joining());
        return job.write("in.jsonl", records).topology("""
                name: scores
                input: {name: t, file: in.jsonl, types: {n: INT, acct: VARCHAR}}
                references:
                  r: {http: {%s}, %s}
                outputs:
                  out: {file: out.csv, fields: {n: t.n, score: r.score}}
                rejects: {file: rejects.jsonl}
                """.formatted(http, beside));
    }

    /** Each as {@code n,score}. */
    List<String> rows() {
        List<String> lines = job.lines("out.csv");
        return lines.subList(1, lines.size());
    }

    List<String> rejectMessages() {
        return job.lines("rejects.jsonl").stream()
                .map(line -> json(line).get("message").asText())
                .toList();
    }

    static JsonNode json(String text) {
        return Uncheck.get(() -> JSON.readTree(text));
    }
}
