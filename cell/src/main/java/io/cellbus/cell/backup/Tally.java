package io.cellbus.cell.backup;

import io.cellbus.cell.backup.Manifest.Entry;
import io.cellbus.cell.cli.Terminal;
import java.util.Locale;

/** Counts objects, and shows the count to whoever watches. For one thread. */
final class Tally {
    private static final int OBJECTS_PER_UPDATE = 16;
    private static final double MEGABYTE = 1e6;

    private final String activity;
    private long objects;
    private long bytes;

    Tally(String activity) {
        this.activity = activity;
    }

    static String describe(long objects, long bytes) {
        return Terminal.count(objects, "object") + String.format(Locale.ROOT, " (%,.1f MB)", bytes / MEGABYTE);
    }

    void add(Entry object) {
        objects++;
        bytes += object.bytes();
        if (Terminal.showsProgress() && objects % OBJECTS_PER_UPDATE == 0) {
            Terminal.progress(activity + " " + describe(objects, bytes));
        }
    }

    long objects() {
        return objects;
    }

    long bytes() {
        return bytes;
    }
}
