package io.cellbus.platform.relay;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which topics get which rows of the input. */
public final class Copies {
    /** Why a row's copy cannot be delivered. */
    record Obstacle(int row, String error) {}

    private final Map<String, RowList> rows = new HashMap<>();
    private final ListMultimap<String, Obstacle> held = ArrayListMultimap.create();
    private final ListMultimap<String, Obstacle> refused = ArrayListMultimap.create();

    /** The list to add the topic's rows to, those that are held or refused too. */
    public RowList to(String topic) {
        return rows.computeIfAbsent(topic, name -> new RowList());
    }

    /** The topic gets nothing from this row on, for now. */
    public void hold(String topic, int row, String error) {
        held.put(topic, new Obstacle(row, error));
    }

    /** The row's copy goes to the dead-letter topic. */
    public void refuse(String topic, int row, String error) {
        refused.put(topic, new Obstacle(row, error));
    }

    Set<String> topics() {
        return rows.keySet();
    }

    List<Obstacle> heldFor(String topic) {
        return held.get(topic);
    }

    List<Obstacle> refusedFor(String topic) {
        return refused.get(topic);
    }
}
