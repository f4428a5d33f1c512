package io.weft.merge;

import java.util.List;

/** All that one input record gives. The messages are sent together or not at all. */
public record Outcome(InputRecord record, List<Message> messages) {}
