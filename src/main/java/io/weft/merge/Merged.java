package io.weft.merge;

import io.weft.merge.count.PendingCounts;
import java.util.List;

/** The outcomes of the first records of a batch, in order, and their counts. */
public record Merged(List<Outcome> outcomes, PendingCounts counts) {}
