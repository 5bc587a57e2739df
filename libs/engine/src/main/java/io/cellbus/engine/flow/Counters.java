package io.cellbus.engine.flow;

/**
 * What a query has done in all its life.
 *
 * @param read messages, whatever became of them
 * @param written messages of the result, tombstones included
 * @param failed rows in which a value is NULL because it could not be computed
 * @param refused result rows that no message could hold
 */
public record Counters(long read, long written, long late, long undecodable, long ahead, long failed, long refused) {}
