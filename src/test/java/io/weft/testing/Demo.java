package io.weft.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The topology and the traffic of the Compose file, on a test's own topics. */
public final class Demo {
    private static final Path FOLDER = Path.of("docker/demo");

    private Demo() {}

    /** Publishes the accounts, and returns the topology's text. */
    public static String prepare(Job job, TestTopics topics) throws IOException, InterruptedException {
        topics.create("payments", 2);
        topics.create("accounts", 2);
        publish(job, topics, "accounts", 100_000);
        Files.copy(FOLDER.resolve("branches.csv"), job.path("branches.csv"));
        return Files.readString(FOLDER.resolve("topology.yaml"))
                .replace("topic: ", "topic: ${K}-")
                .replace("name: enrich-payments", "name: ${K}");
    }

    public static void publish(Job job, TestTopics topics, String topic, int count)
            throws IOException, InterruptedException {
        try (Programs programs = new Programs(job.path(""))) {
            programs.run("sh " + FOLDER.resolve("records.sh") + " " + topic + " " + count)
                    .succeeded()
                    .lines()
                    .map(line -> line.split("\t"))
                    .forEach(record -> topics.add(topic, record[0], record[1]));
        }
        topics.flush();
    }
}
