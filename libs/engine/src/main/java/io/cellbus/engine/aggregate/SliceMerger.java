package io.cellbus.engine.aggregate;

import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Operator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/**
 * Merges the slices of one window after another. Where windows have many, it keeps runs of them merged, so that a window
 * of n slices costs about 3√n merges. The slices of a window that has closed never change, and how they are cut into
 * runs changes no result, so runs are not saved.
 */
final class SliceMerger {
    private static final int SHORTEST_RUN = 3;
    private static final int BYTES_PER_GROUP = 16;

    private final Panes panes;
    private final Supplier<Cells> newCells;
    private final Budget budget;
    private final int runLength;
    private final Cells windowCells;

    /** In order, with no slice between them. */
    private final Deque<Run> runs = new ArrayDeque<>();

    /** By key, its place in the merge plus 1, or 0. */
    private int[] places = {};

    private record Run(long firstSlice, long lastSlice, Groups groups) {}

    SliceMerger(long slicesPerWindow, Panes panes, Supplier<Cells> newCells, Budget budget) {
        this.panes = panes;
        this.newCells = newCells;
        this.budget = budget;
        this.runLength = (int) Math.sqrt((double) slicesPerWindow);
        this.windowCells = newCells.get();
    }

    /** The groups of all the slices before a time. They last until {@link #dropBefore}. */
    Groups before(long end) {
        List<Pane> rest = List.copyOf(panes.byTime()
                .subMap(runs.isEmpty() ? Operator.NO_TIME : runs.getLast().lastSlice() + 1, end)
                .values());
        while (runLength >= SHORTEST_RUN && rest.size() >= runLength) {
            addRun(rest.subList(0, runLength));
            rest = rest.subList(runLength, rest.size());
        }
        List<Groups> parts = new ArrayList<>();
        if (!runs.isEmpty()) {
            panes.byTime().headMap(runs.getFirst().firstSlice()).values().forEach(slice -> parts.add(slice.groups));
            runs.forEach(run -> parts.add(run.groups()));
        }
        rest.forEach(slice -> parts.add(slice.groups));
        return parts.size() == 1 ? parts.getFirst() : merge(parts, windowCells);
    }

    private void addRun(List<Pane> slices) {
        Groups groups = merge(slices.stream().map(slice -> slice.groups).toList(), newCells.get());
        budget.charge((long) BYTES_PER_GROUP * groups.size());
        runs.add(new Run(slices.getFirst().time, slices.getLast().time, groups));
    }

    private Groups merge(List<Groups> parts, Cells into) {
        if (places.length != panes.keys().capacity()) {
            places = new int[panes.keys().capacity()];
        }
        Groups merged = new Groups(into);
        for (Groups part : parts) {
            int[] targets = new int[part.size()];
            for (int i = 0; i < targets.length; i++) {
                int key = part.keys().get(i);
                if (places[key] == 0) {
                    merged.add(key, merged.size());
                    places[key] = merged.size();
                }
                targets[i] = places[key] - 1;
            }
            into.allocateFirst(merged.size());
            into.mergeAll(targets, part.accumulators(), part.cells());
        }
        for (int i = 0; i < merged.size(); i++) {
            places[merged.keys().get(i)] = 0;
        }
        return merged;
    }

    /** Drops the slices before a time, and all that was made of them. */
    void dropBefore(long time) {
        windowCells.freeAll();
        while (!runs.isEmpty() && runs.getFirst().firstSlice() < time) {
            Groups groups = runs.removeFirst().groups();
            groups.accumulators().freeAll();
            budget.refund((long) BYTES_PER_GROUP * groups.size());
        }
        panes.dropBefore(time);
        if (panes.byTime().isEmpty()) {
            places = new int[0];
        }
    }
}
