package io.cellbus.streaming.input;

import io.cellbus.api.v1.StoredBatch;
import java.util.List;

/** The messages of one partition from an offset up to another. The batches may reach past both. */
public record Lot(int source, int partition, List<StoredBatch> batches, long from, long until) {}
