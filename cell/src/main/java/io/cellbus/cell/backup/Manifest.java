package io.cellbus.cell.backup;

import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;

/**
 * What a backup holds. It is stored as JSON, so the names here are part of the format.
 *
 * @param began in ISO 8601; all that was acknowledged by then is in the backup
 * @param keys the ids of the keys that its secrets need
 * @param objectList a line for each object, in the order of their names
 */
@RegisterForReflection
record Manifest(
        int format,
        String began,
        List<Schema> schemas,
        List<String> keys,
        Entry objectList,
        long objects,
        long objectBytes) {
    static final int FORMAT = 1;

    /** @param sequences the last value of each one that has been used */
    record Schema(String name, List<Migration> migrations, List<Table> tables, Map<String, Long> sequences) {}

    record Migration(String version, int checksum) {}

    record Table(String name, List<String> columns, Entry file) {}

    /** A file of the backup, by its path there. */
    record Entry(String path, long bytes, String sha256) {
        static Entry parse(String line) {
            String[] words = line.split(" ", 3);
            return new Entry(words[2], Long.parseLong(words[1]), words[0]);
        }

        String line() {
            return sha256 + " " + bytes + " " + path;
        }
    }
}
